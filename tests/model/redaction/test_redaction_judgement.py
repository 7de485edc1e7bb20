"""Both sides are judged: the form of an assignment, and whether its value is a secret."""

import random
import string
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from daimon_ls.model.redaction import redact, redact_json

pytestmark = pytest.mark.portable

MARKER = "[redacted:api-key]"
RANDOM = "q7Zr" + "9xLm2Vt8" + "Kp4wBn6Y"
BEGIN, END = "-----BEG" + "IN RSA PRIVATE KEY-----", "-----END RSA PRIV" + "ATE KEY-----"
BODY = "Zk3v" + "Q8pLw2Xn" * 6


def lines(block):
    return [line.strip().replace("⏎", "\n") for line in block.strip().splitlines()]


# § is the value.
QUOTED_FORMS = lines(r"""
    password = "§"
    password: str = '§'
    password: Optional[str] = b"§"
    connect(user="ada", password="§")
    os.environ["API_KEY"] = "§"
    os.environ.setdefault("DB_PASSWORD", "§")
    os.getenv("SECRET_KEY", "§")
    SECRET_KEY = '''§'''
    const apiKey: string = "§";
    const password = `§`;
    process.env.DB_PASS ??= '§'
    password := "§"
    var password string = "§"
    secret := []byte("§")
    os.Setenv("API_KEY", "§")
    const API_KEY: &'static str = "§";
    let password = String::from("§");
    let password: Option<String> = Some("§".into());
    let secret = r#"§"#;
    private static final String PASSWORD = "§";
    props.put("db.password", "§");
    source.setPassword("§");
    char password[32] = "§";
    const wchar_t *password = L"§";
    #define DB_PASSWORD "§"
    public string Password { get; set; } = @"§";
    'password' => '§'
    :client_secret => "§"
    ENV['SECRET_KEY_BASE'] ||= '§'
    define('DB_PASSWORD', '§');
    export DB_PASS='§'
    $env:API_KEY = "§"
    $password = ConvertTo-SecureString "§" -AsPlainText
    tool --password "§" --verbose
    ["tool", "--password", "§"]
    ENV DB_PASSWORD "§"
    {"private_key": "§", "user": "ada"}
    {"passphrase":"§"}
    "{\"password\": \"§\"}"
    "{\\\"password\\\":\\\"§\\\"}"
    {"name": "DB_PASSWORD", "value": "§"}
    <password>§</password>
    <password><![CDATA[§]]></password>
    <wsse:Password Type="text">§</wsse:Password>
    <db user="ada" password="§"/>
    <add key="ApiKey" value="§" />
    <add value="§" key="Password"/>
    <param name="password" type="text" value="§"/>
    <entry key="db.password">§</entry>
    <name>db.password</name>⏎  <value>§</value>
    **Password:** `§`
    password: “§”
    host=db password='§' dbname=shop
    sshpass -p '§' ssh db
""")
BARE_FORMS = lines(r"""
    DB_PASS=§
    PGPASSWORD=§ psql
    SECRET_KEY_BASE=§
    PASSWORD_PROD=§
    set PASSWORD=§
    set -gx DB_PASSWORD §
    tool --password §
    tool --password=§ --verbose
    ENV DB_PASSWORD §
    ${DB_PASSWORD:-§}
    db:⏎  password: §⏎  port: 5432
    password: |⏎  §
    - name: DB_PASSWORD⏎  value: §
    [db]⏎pwd = §
    spring.datasource.password=§
    **Password:** §
    **Password**: §
    https://example.com/in?user=ada&password=§&next=home
    Server=db;User Id=sa;Password=§;Encrypt=true
    Driver={x};Uid=sa;Pwd=§;
    jdbc:postgresql://db/shop?user=app&password=§
    host=db password=§ dbname=shop
    postgres://app:§@db/shop
    app:§@tcp(db:3306)/shop
    jdbc:oracle:thin:app/§@db:1521
    curl -s -u ada:§ https://example.com
    mysql -u root -p§ shop
    machine db login ada password §
    contraseña: §
    CONTRASEÑA=§
    Passwort: §
    mot de passe : §
    senha: §
    ŞİFRE: §
    Пароль: §
    mật khẩu: §
    पासवर्ड: §
    数据库密码： §
    パスワード: §
    비밀번호: §
""")
FORMS_OF_RANDOM_VALUES = lines(r"""
    `API_KEY`: `§`
    API key: § (staging)
    the token: § expires on Friday
    X-Api-Key: §
    Authorization: §
    "Authorization": "Basic §"
    headers["Authorization"] = "Token §"
    req.Header.Set("Authorization", "Basic §")
    Cookie: theme=dark; sessionid=§
    STRIPE_KEY=§
    TOKEN_GITHUB=§
    API_KEY_2=§
    AccountName=shop;AccountKey=§;EndpointSuffix=x
    //registry.example.com/:_authToken=§
    https://example.com/map?key=§&zoom=2
    https://example.com/blob?sv=1&sig=§
    https://§@example.com/shop.git
    user: ada, pass: §
    Password (prod): §
    password: !!str §
    const key = process.env.API_KEY || "§"
    if (password == "§") {
    std::string password{"§"};
    ALTER USER app PASSWORD '§';
    | `API_KEY` | `§` |
    | User | Password |⏎|---|---|⏎| ada | § |
    password:⏎  §
    密码:§请保存
""")
PASSWORDS = [RANDOM, "hunter2", "Tr0ub4dor!3", "swordfish", "correct-horse-battery", "12345678"]
ORDINARY = lines(r"""
    CSRF token: required on every POST
    CSRF token: required
    Refresh token: single-use, rotated on every call
    token: short-lived
    token: base64url-encoded JSON
    Password: minimum 12 characters
    Password: 8-64 characters
    password: argon2id with a 16-byte salt
    password: bcrypt-hashed
    secret: rotation happens monthly
    Reset password: doesn't send the email
    API key: configurable per tenant
    contraseña: obligatoria
    密码：必须至少包含八个字符
    Token::Identifier
    Token::StringLiteral(value)
    token: CancellationToken
    token: OAuth2AccessToken
    token: JWTPayload
    secret: Uint8Array
    password: SecureString
    password: Optional[str] = None
    token: Option<String>,
    password: &'static str
    token: string | undefined
    `password`: `SecretString`
    api_key = os.environ["KEY"]
    api_key = os.environ.get('KEY')
    api_key = "OPENAI_API_KEY"
    ACCESS_TOKEN = "access_token"
    token = "identifier"
    token := r.Header.Get("X-Token")
    token = await fetchToken()
    token = lexer.next_token()
    secret = cipher.doFinal(random);
    secret = b64decode(raw)
    token = prefix+suffix
    token: ERC20Token
    token: [A-Za-z0-9]{32}
    password: String!
    new_user(password: nil).encrypted_password
    FieldClientSecret = "client_secret"
    Use `name="new-password"` or `name="current-password"`
    WWW-Authenticate: Bearer resource_metadata="x"
    Password: users must change this
    const password = req.body.password;
    password = hashedPassword
    password: user1.password,
    connect(password=password, token=candidate)
    login(password=db_password)
    self.api_key = api_key
    password = params[:password]
    :password => @password
    'password' => $request->password
    password = input("Password: ")
    log("password=" + password + "&user=")
    `password:` is read by `load`
    password=${DB_PASSWORD}
    password=$DB_PASSWORD
    password="$(cat /run/secrets/db)"
    PASSWORD=%DB_PASSWORD%
    token: ${{ secrets.GITHUB_TOKEN }}
    password: "{{ vault_password }}"
    password = f"{prefix}-{suffix}"
    password=<your-password>
    API_KEY=your-api-key-here
    API_KEY=YOUR_API_KEY
    password: ********
    api_key=sk-...
    password: [FILTERED]
    "password": "Password is required"
    password: "must be at least 8 characters"
    "password": "Contraseña"
    private_key: /etc/ssl/private/site2.key
    private_key = "~/.ssh/id_ed25519"
    PWD=/home/ada/shop2
    token: https://example.com/oauth2/token
    token: src/auth/token.py:120
    token_type: Bearer1234
    max_tokens=40960000
    password_hash_algorithm = pbkdf2sha256x
    cache_key = "user:1234:profile"
    the second pass: tokenization
    --- PASS: TestLogin (0.01s)
    bypass=allowlist1
    Use --password to give it, or --token instead
    docker login --password-stdin registry1
    Give the <password> element a value
    fields = ["password", "username"]
    get_token("github")
    | Password | Description |
    | token | string | the caller's token |
    Bearer authentication-scheme
    Bearer AuthenticationEntryPoint
    Authorization: Bearer <token>
    Authorization: Bearer YOUR_ACCESS_TOKEN
    Authorization: Basic authentication is off
    "Authorization": f"Bearer {token}"
    postgres://user:password@host/db
    postgres://app:${DB_PASSWORD}@host/db
    https://example.com:8080?to=ada@example.com
    sk-button-group-component.py
    src/sk-spinner-2-fading-circle.css
    github_pat_rotation_script_runner.sh
""")


@pytest.mark.parametrize("form", QUOTED_FORMS + BARE_FORMS)
def test_a_password_is_hidden_in_every_form(form):
    for password in PASSWORDS:
        counts = Counter()
        shown = redact(form.replace("§", password), counts)
        assert password[:6] not in shown and password[-4:] not in shown
        assert counts.total() == 1 and redact(shown) is shown


@pytest.mark.parametrize("form", QUOTED_FORMS)
def test_a_quoted_pass_phrase_is_hidden_whole(form):
    shown = redact(form.replace("§", "my purple giraffe"))
    assert "purple" not in shown and "giraffe" not in shown


@pytest.mark.parametrize("form", FORMS_OF_RANDOM_VALUES)
def test_a_random_value_is_hidden_where_words_would_not_be(form):
    shown = redact(form.replace("§", RANDOM))
    assert RANDOM[:4] not in shown and RANDOM[-4:] not in shown
    assert shown.endswith(form.partition("§")[2])


@pytest.mark.parametrize("text", ORDINARY)
def test_what_is_no_secret_is_stored_as_typed(text):
    assert redact(text) is text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('password="my pass phrase" here', f'password={MARKER}" here'),
        (r'password="a \"quoted\" phrase" here', f'password={MARKER}" here'),
        ('password="cut short by the\nnext line', f"password={MARKER}\nnext line"),
        ("passphrase: correct horse battery staple\nnext", f"passphrase: {MARKER}\nnext"),
        ("password: admin-123", f"password: {MARKER}"),
        ("Pwd=hunter2;Server=db", f"Pwd={MARKER};Server=db"),
        (f"?token={RANDOM}&page=2", f"?token={MARKER}&page=2"),
        (f"(`token={RANDOM}`).", f"(`token={MARKER}`)."),
        ("password=p;a&s,s#1 here", f"password={MARKER} here"),
        (f"token={RANDOM * 50} here", f"token={MARKER} here"),
    ],
)
def test_the_whole_value_goes_and_nothing_else(text, shown):
    assert redact(text) == shown


@pytest.mark.parametrize(
    "alphabet",
    [string.ascii_letters + string.digits, string.hexdigits[:16], string.ascii_letters + "0189+/"],
)
def test_generated_keys_are_not_taken_for_words(alphabet):
    generator = random.Random(1)
    for _ in range(300):
        key = "".join(generator.choices(alphabet, k=32))
        assert redact(f"the token: {key} works") == f"the token: {MARKER} works"


@pytest.mark.parametrize(
    "text",
    [
        f"Strip the {BEGIN} line before hashing",
        f"It lies between {BEGIN} and {END}.",
        f"Files start with `{BEGIN}`.\nKeep the rest.",
        f"The first line is\n{BEGIN}\nand the parser skips it",
        f"{BEGIN}\n...\n{END}",
    ],
)
def test_a_pem_line_without_a_body_is_prose(text):
    assert redact(text) is text


@pytest.mark.parametrize(
    "between", ["\n", "\r\n", " ", "", r"\n", '\\n" +\n  "', "\n> ", "\nProc-Type: 4,ENCRYPTED\n\n"]
)
def test_a_pem_key_is_hidden_whole_or_cut_short(between):
    assert redact(f"a {BEGIN}{between}{BODY}\n{END} b") == "a [redacted:pem] b"
    assert redact(f"a {BEGIN}{between}{BODY[:12]}") == "a [redacted:pem]"


@pytest.mark.parametrize(
    "text",
    [
        f'password={MARKER}"',
        f'password={MARKER} pass phrase"',
        f'{{"api_key": {MARKER}", "token": "Bearer [redacted:jwt]"}}',
        "[redacted:github-token]: revoked2024",
        "https://x-access-token:[redacted:github-token]@example.com",
        "db://app:[redacted:credential-url]@host",
    ],
)
def test_redacted_text_comes_back_unchanged(text):
    assert redact(text) is text


def test_members_of_a_document_are_judged_like_assignments():
    secrets = {"DB_PASS": "hunter2", "contraseña": "my pass phrase", "clientSecret": RANDOM}
    assert redact_json(secrets) == dict.fromkeys(secrets, MARKER)
    plain = {"token": "required", "password": "${DB_PASSWORD}", "session_id": RANDOM, "key": RANDOM}
    assert redact_json(plain) == plain


FORMS = st.sampled_from(QUOTED_FORMS + BARE_FORMS + FORMS_OF_RANDOM_VALUES + ORDINARY)
PIECES = FORMS | st.sampled_from([*PASSWORDS, BEGIN, END, *" \n\"'`=:"]) | st.text(max_size=2)


@given(st.lists(PIECES, max_size=5), PIECES)
def test_any_mixture_is_settled_by_one_redaction(pieces, value):
    once = redact("".join(pieces).replace("§", value))
    assert redact(once) is once
