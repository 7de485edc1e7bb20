"""Decides whether a name is that of a secret, and of which sort."""

import enum
import functools

from daimon_ls.model.redaction import words
from daimon_ls.model.redaction.finding import word_set


class Sort(enum.Enum):
    """The sort of secret that a name suggests."""

    CHOSEN = enum.auto()  # a person picks it, so it may be words
    ISSUED = enum.auto()  # a machine makes it, so words are rarely one
    DOUBTFUL = enum.auto()  # the name has other meanings, so only the value can tell


_PASSWORD = tuple(
    """password passwd passphrase passcode pwd pswd secret passwort passord kennwort contraseña
    contrasena contrasenya senha motdepasse wachtwoord lösenord losenord salasana adgangskode hasło
    haslo heslo jelszó parola şifre sifre katasandi mậtkhẩu пароль κωδικός סיסמה 密码 密碼 口令
    パスワード 비밀번호 암호 पासवर्ड รหัสผ่าน المرور""".split()  # noqa: SIM905
)
_TOKEN = ("token", "токен", "密钥", "密鑰", "令牌", "トークン", "토큰")
_AMBIGUOUS = word_set("auth authorization clave cred credential credentials creds pass psk pw")
_KEY_OWNERS = word_set(
    """access account admin aes api app application auth client consumer crypto decryption deploy
    encrypt encryption functions hmac jwt licence license master preshared priv private root secret
    server service session shared sign signing ssh storage subscription tls webhook write"""
)
_PASS_OWNERS = word_set(
    """admin api app auth database db email ftp http key keystore ldap login mail mongo my mysql pg
    postgres proxy rabbitmq redis root smtp sql ssh store sudo user vpn wifi"""
)
# What may follow the main word without changing what the value is.
_VARIANTS = word_set(
    """b base confirm confirmation data dev hex live local new old plain prod production raw stage
    staging str string test text v val value"""
)
# With one of these, the value is something about a secret, or a key that opens nothing.
_NOT_SECRET = word_set(
    """algorithm arn cache digest dir endpoint expiry file fingerprint foreign format hash header id
    idempotency length name param partition path pattern prefix primary pub public publishable regex
    routing sha site sort ttl type uri url version"""
)
_PHRASES = ("mot de passe", "palavra-passe", "kata sandi", "mật khẩu", "pass phrase")


def _shortest(stems: set[str]) -> tuple[str, ...]:
    """Return the stems that contain no other stem."""
    return tuple(sorted(s for s in stems if not any(t != s and t in s for t in stems)))


# Every name of a secret holds one of these, in lower case.
STEMS = _shortest({*_PASSWORD, *_TOKEN, *_AMBIGUOUS, "key", "sandi", "khẩu"})
ASCII_STEMS = tuple(filter(str.isascii, STEMS))
# Names of several words. Any other name is one identifier.
SPACED = rf"{'|'.join(_PHRASES)}|(?:{'|'.join(sorted(_KEY_OWNERS))}) key"


@functools.lru_cache(maxsize=1024)
def sort_of(name: str) -> Sort | None:
    """Return the sort of secret that a name suggests, or None if it suggests none."""
    parts = words.split(name if name.isascii() else name.replace("İ", "i").lower())
    while len(parts) > 1 and parts[-1] in _VARIANTS:
        parts.pop()
    if not parts:
        return None
    joined, last = "".join(parts), parts[-1]
    if joined.endswith((*_PASSWORD, "palavrapasse")) or name.endswith(_PASSWORD):
        return Sort.CHOSEN
    if joined.endswith(_TOKEN) or _is_owned(parts, "key", _KEY_OWNERS):
        return Sort.ISSUED
    is_constant = name.isupper() and len(parts) > 1
    if last in ("pass", "pw") and is_constant:
        return Sort.CHOSEN
    if _is_owned(parts, "pass", _PASS_OWNERS) or _is_owned(parts, "pw", _PASS_OWNERS):
        return Sort.CHOSEN
    if last in _AMBIGUOUS or joined.endswith(("passwords", "secrets", "apikeys")):
        return Sort.DOUBTFUL
    # STRIPE_KEY, TOKEN_GITHUB: environment variables put the provider on either side.
    if is_constant and _NOT_SECRET.isdisjoint(parts):
        has_secret_word = last == "key" or not {"token", "secret", "password"}.isdisjoint(parts)
        return Sort.DOUBTFUL if has_secret_word or "apikey" in joined else None
    return None


def _is_owned(parts: list[str], noun: str, owners: frozenset[str]) -> bool:
    """Tell whether the noun follows one of the owners, as in `api_key` but not `cache_key`."""
    if parts[-1] == noun:
        return len(parts) > 1 and parts[-2] in owners
    owner = parts[-1].removesuffix(noun)
    return owner != parts[-1] and (owner in owners or owner.endswith(("api", "access", "secret")))
