;;; daimon-ls.el --- A team's memory, beside your other servers  -*- lexical-binding: t -*-

;; Package-Requires: ((emacs "28.1") (lsp-mode "8.0.0"))

;;; Commentary:

;; Registers daimon-ls with lsp-mode as an add-on server for every file.
;; Notes are lenses, the actions on them are code actions, and `M-x daimon-ls' has the rest.

;;; Code:

(require 'lsp-mode)

(defvar daimon-ls-settings nil
  "The server's settings, such as (:syncInterval 10 :lenses \"top\").")

(defconst daimon-ls--commands
  '("brief" "changes" "review" "documents" "adoptable" "undo" "sync" "status"
    "share" "editTeam" "backfill" "join" "leave" "doctor"))

(defun daimon-ls--run (command arguments &optional on-answer)
  "Send COMMAND with ARGUMENTS to our server alone, and call ON-ANSWER.
It does not wait, since the user may take long over a confirmation."
  (with-lsp-workspace (or (seq-find (lambda (one) (eq (lsp--workspace-server-id one) 'daimon-ls))
                                    (lsp-workspaces))
                          (user-error "Start lsp in a file of your project first"))
    (lsp-request-async "workspace/executeCommand" (list :command command :arguments arguments)
                       (or on-answer #'ignore) :mode 'detached)))

(defun daimon-ls--choose (buffer offers)
  "Let the user pick one of OFFERS, and run it for the project of BUFFER."
  (when-let ((by-title (seq-map (lambda (one) (cons (lsp-get one :title) one)) offers))
             (offer (cdr (assoc (completing-read "Choose: " by-title nil t) by-title))))
    (with-current-buffer buffer
      (daimon-ls--run (lsp-get offer :command) (vector (lsp-get offer :arguments))))))

(defun daimon-ls (command)
  "Run the server's COMMAND on this project."
  (interactive (list (completing-read "Daimon: " daimon-ls--commands nil t)))
  (daimon-ls--run (concat "daimon." command)
                  (vector (list :uri (lsp--buffer-uri) :show t
                                :ask (if (equal command "undo") t :json-false)))
                  (when (equal command "adoptable")
                    ;; From a timer, since a prompt would hold up the server's other answers.
                    (apply-partially #'run-at-time 0 nil #'daimon-ls--choose (current-buffer)))))

(defun daimon-ls--take-commands (workspace)
  "Have the lenses and code actions of WORKSPACE go through `daimon-ls--run'."
  (seq-doseq (command (lsp:execute-command-options-commands
                       (lsp:server-capabilities-execute-command-provider?
                        (lsp--workspace-server-capabilities workspace))))
    (puthash command
             (lambda (action) (daimon-ls--run command (lsp:command-arguments? action)))
             (lsp--client-action-handlers (lsp--workspace-client workspace)))))

(defun daimon-ls--show (workspace params)
  "Open the page or draft that WORKSPACE names in PARAMS.
File-local variables are ignored, and no backup is made, since a backup would
outlive a note that is forgotten."
  (let* ((file (lsp--uri-to-path (lsp-get params :uri)))
         (is-page (string-match-p "/notes/[[:xdigit:]]+/[^/]+\\.md\\'" file))
         (enable-local-variables nil)
         (revert-without-query (and is-page '("."))))
    (pop-to-buffer (find-file-noselect file))
    (setq-local enable-local-variables nil backup-inhibited t)
    (auto-save-mode -1)
    (visual-line-mode)
    (when (and is-page (not (memq workspace lsp--buffer-workspaces)))
      (setq-local auto-revert-verbose nil)
      (read-only-mode)
      (auto-revert-mode)
      (setq lsp--buffer-workspaces (list workspace))
      (lsp-mode)
      (lsp--open-in-workspace workspace)))
  '(:success t))

(lsp-register-client
 (make-lsp-client
  :server-id 'daimon-ls
  :add-on? t
  :activation-fn (lambda (file _mode) (locate-dominating-file file ".git"))
  :new-connection (lsp-stdio-connection '("daimon-ls" "serve"))
  :initialization-options (lambda () (append daimon-ls-settings '(:confirmations t)))
  :initialized-fn #'daimon-ls--take-commands
  :request-handlers (lsp-ht ("window/showDocument" #'daimon-ls--show))
  :notification-handlers (lsp-ht ("daimon/status" #'ignore) ("daimon/changed" #'ignore))))

(provide 'daimon-ls)
;;; daimon-ls.el ends here
