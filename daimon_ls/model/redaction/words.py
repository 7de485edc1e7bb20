"""Tell what a person wrote as words from what is random, or spelled to be hard to guess."""

from daimon_ls.model.redaction.finding import compiled, word_set

# Terms whose digits do not make them secrets.
_NUMBERED_TERM = (
    r"(?i:oauth|base|sha3?|md|utf|u?int|float|argon|pbkdf|aes|rsa|[hrep]s|x|ed|curve|chacha|poly"
    r"|rfc|iso|pkcs|saml|fido|ipv|uuidv?|https?|tls|ecdsa|hmac|crc|blake|auth|win|[buisvp]|ec)"
    r"-?(?:[0-8]|1[026]|20|32|58|64|128|192|256|384|509|512|1305|2048|4096|8601|25519)"
    r"(?:id|[bid])?(?![0-9])"
)
_TERM = rf"(?:(?<![A-Za-z0-9])|(?<=[a-z])(?=[A-Z][A-Za-z])){_NUMBERED_TERM}"
_STANDARD = r"(?i:\b(?:rfc|cve|iso|gh|sec)-?[0-9][0-9-]*+|\b(?:2fa|1password|i18n|k8s|e2e|u2f|m2m))"
# As in `15-minute`, but not in `admin-123`.
_SMALL_NUMBER = r"(?<![^\W_])(?![0-9]{3}$)[0-9]{1,3}(?:ms|[smhdk]|min|bits?|bytes?)?(?![^\W_])"
_WORD = r"[A-Z]+s?(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+"
_UNPRONOUNCEABLE = (
    r"([a-z])\1\1|[b-df-hj-np-tv-xz]{5}(?<!ths)|q[a-km-tv-z]|[bcfghkmpvwxz]x|[fghjvwx][jqz]"
    r"|j[b-df-hj-np-rtvxz]|v[bfhjkpqwx]|abcd|qwert|asdf|zxcv"
)
_LONGEST_ACRONYM = 4  # csrf, hmac: these need not be pronounceable
_LONGEST_WORD = 15  # longer runs of letters are words run together, unless they end like a word
_WORD_ENDING = (
    r"(?:[^e]ed|..ing|[ts]ions?|[ai]ble|ments?|[ae]nces?|it(?:y|ies)|[^fp]ly|[st]ive|less|ness"
    r"|ous|[ai]tory|[cn]al|i[sz]e|[ai]tes?|atic|ción|ção|ung|lich)$"
)
_SHORT_WORDS = word_set("a as at by db do i id if in is js my no of on or pw to tx up x")

# Words that say something about a secret, where its value might have stood.
_DESCRIPTIVE = word_set(
    """absent allow always any argon array async auto await bad bcrypt bearer blank bool boolean
    both broken buffer byte bytes cannot changed char check cleanup clear configured cookie custom
    default delete deny deprecated disabled done dynamic empty enabled encrypted enter error expired
    expires expiry false field filtered fine fixme forgot found from generated given gone good
    hashed header hidden httponly ignored include incorrect input int integer invalid keep kept
    keychain keyring kubernetes later legacy length long lost masked maximum minimum mismatch
    missing must n/a needs never new nil no none not null nullptr number object off okay omit
    omitted only opaque optional other plain plaintext policy present prompt provided random
    redacted refactor refresh remove removed require required reset revoked rotated same scrypt see
    sent set short should stale static stdin str string strong tbd text that this todo too true
    unchanged undefined unique unknown unset update valid varchar vault void weak when with wrong
    yes
    erforderlich obligatoire obligatoria obligatorio obrigatória requerida requerido requis
    обязателен обязательно"""
)
# Words of which variables, types and fields that hold a secret are named.
_CODE = word_set(
    """access api arg args argv array attr auth body buf buffer bytes candidate cfg char cipher conf
    config confirm context cred credential credentials creds ctx current data default digest entry
    env environ field file form hash header id info input key keys kind name new next old option
    options opts param params pass passphrase passwd password payload plain policy process props
    provider ptr pw pwd raw ref req request res resp response result secret secrets self sequence
    settings source span store str stream string text this tok token tokens type user val value var
    vars"""
)


def split(text: str) -> list[str]:
    """Return the lower-case words of a phrase or an identifier, without digits and punctuation."""
    return [word.lower() for word in compiled(_WORD).findall(text)]


def reads_as_words(text: str) -> bool:
    """Tell whether text is words, as `OAuth2AccessToken` is and `hunter2` or `wJalrXUtn` is not."""
    bare = compiled(f"{_STANDARD}|{_TERM}|{_SMALL_NUMBER}").sub(" ", text)
    if compiled(r"[\d!@#$%^&*+=~?|\\<>(){}\[\];]").search(bare):
        return False
    words = split(bare)
    if not all(map(_is_pronounceable, words)):
        return False
    # Random letters of both cases fall apart into fragments; an identifier has few, if any.
    fragments = sum(map(_is_fragment, words))
    changes_case = compiled("[a-z][A-Z]|[A-Z]{2}[a-z]").search(bare)
    return not changes_case or fragments * 3 <= len(words) or names_code(bare)


def describes(word: str) -> bool:
    """Tell whether a lower-case word more likely describes a secret than is one."""
    return word in _DESCRIPTIVE or bool(compiled(_WORD_ENDING).search(word))


def is_status(word: str) -> bool:
    """Tell whether a word is on the list of those that describe a secret, whatever its ending."""
    return word in _DESCRIPTIVE


def names_code(text: str) -> bool:
    """Tell whether text has a word that is common in variable names, and not there by chance."""
    words = split(text)
    return any(word in _CODE and (len(word) > 3 or len(words) <= 3) for word in words)


def _is_pronounceable(word: str) -> bool:
    if not word.isascii() or len(word) <= _LONGEST_ACRONYM:
        return word != "abcd"
    if len(word) > _LONGEST_WORD and not describes(word):
        return False
    return word in _DESCRIPTIVE or not compiled(_UNPRONOUNCEABLE).search(word)


def _is_fragment(word: str) -> bool:
    """Tell whether a run of letters is too short or too odd to be a word."""
    if word in _SHORT_WORDS or not word.isascii():
        return False
    return len(word) <= 2 or not compiled("[aeiouy]").search(word) or "q" in word[-1:]
