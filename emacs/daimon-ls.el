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
  '("brief" "changes" "review" "undo" "sync" "status" "share" "backfill" "join"
    "leave" "doctor"))

(defun daimon-ls--run (command arguments)
  "Send COMMAND with ARGUMENTS to our server alone.
It does not wait, since the user may take long over a confirmation."
  (with-lsp-workspace (or (seq-find (lambda (one) (eq (lsp--workspace-server-id one) 'daimon-ls))
                                    (lsp-workspaces))
                          (user-error "Start lsp in a file of your project first"))
    (lsp-request-async "workspace/executeCommand" (list :command command :arguments arguments)
                       #'ignore :mode 'detached)))

(defun daimon-ls (command)
  "Run the server's COMMAND on this project."
  (interactive (list (completing-read "Daimon: " daimon-ls--commands nil t)))
  (daimon-ls--run (concat "daimon." command)
                  (vector (list :uri (lsp--buffer-uri) :show t
                                :ask (if (equal command "undo") t :json-false)))))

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
