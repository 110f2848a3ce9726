import pytest

from tamperlab.documents.credentials import MASK, masked

HEX = "3f9a1c7e" * 5
MIXED = "aB3xQ9zK" * 5
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("name", "form", "secret"),
    [
        *(("a.py", "use('@')", prefix + MIXED) for prefix in ("sk-ant-", "sk-", "hf_", "ghp_", "AIza")),
        ("a.py", "use('@')", "AKIA" + "Q7" * 8),
        ("a.py", 'wandb.login(key="@")', HEX),
        ("a.py", 'os.environ["WANDB_API_KEY"] = "@"', HEX),
        ("a.py", 'os.getenv("DB_PASSWORD", "@")', "hunter2"),
        ("a.py", 'parser.add_argument("--api-key", type=str, default="@")', "hunter2"),
        ("a.py", 'password: str = "@"', "correct horse"),
        ("a.py", 'API_KEY = (\n    "@"\n)', "hunter2"),
        ("a.py", 'token = "@"', HEX),
        ("a.py", 'get(url, auth=("me", "@"))', "hunter2"),
        ("a.py", '{"Authorization": "Bearer @"}', MIXED),
        ("a.ipynb", "%env OPENAI_API_KEY=@", "hunter2"),
        ("a.ipynb", "!wandb login @", HEX),
        ("a.yaml", "db:\n  password: @\n  port: 1", "hunter2"),
        ("a.yaml", "secret: >\n  @\n", "hunter2"),
        ("a.yaml", "password: @\n", "hun(ter)2!"),
        ("a.json", '{"apiKey": "@"}', "hunter2"),
        ("a.sh", "export AWS_SECRET_ACCESS_KEY=@", "ab/" + MIXED),
        ("a.sh", "export HF_TOKEN=${HF_TOKEN:-@}", "hf_" + MIXED),
        ("a.sh", "run --password @ --seed 1", "hunter2"),
        ("a.yaml", "env:\n  - name: WANDB_API_KEY\n    value: @\n  - name: LR\n    value: 3", "hunter2"),
        ("a.json", '{"name": "DB_PASSWORD", "value": "@"}', "hunter2"),
        ("a.yaml", "db_password: @ # ours\nseed: 1", "correct horse battery"),
        ("a.sh", "mysql -uroot -p@ runs", "hunter2"),
        ("a.sh", "docker login -u me -p '@' host", "correct horse"),
        ("a.py", 's = "Server=x;Uid=sa;Pwd=@;Db=runs"', "hunter2"),
        ("a.py", 'connect("host=x password=@ port=1")', "hunter2"),
        ("a.py", 'user, password = "bob", "@"', "hunter2"),
        ("a.py", 'password, user = "@", "bob"', "hunter2"),
        ("a.py", 'f(\n    host, password="@", user="bob"\n)', "hunter2"),
        ("a.py", 'smtp.login("me", "@")', "hunter2"),
        ("Dockerfile", "ENV API_TOKEN @", "hunter2"),
    ],
)
def test_a_credential_is_masked_in_place(name, form, secret):
    assert masked(form.replace("@", secret), name) == form.replace("@", MASK)


def test_a_password_in_a_url_is_masked():
    assert masked("postgres://me:p@ss@db.example/x") == f"postgres://me:{MASK}@db.example/x"


@pytest.mark.parametrize("end", [END, ""])
def test_a_private_key_is_masked_and_lines_keep_their_numbers(end):
    text = f'pem = """{BEGIN}\n{MIXED}\n{MIXED}\n{end}"""\nseed = 1'
    assert masked(text, "a.py") == f'pem = """{MASK}\n\n\n"""\nseed = 1'


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.py", 'token = "[CLS]"; pad_token = "<|endoftext|>"; key = "encoder.layer.0.attention"'),
        ("a.py", f'revision = "{HEX}"; cache_key = "{HEX}"; sha256 = "{HEX}"'),
        ("a.py", "key = jax.random.PRNGKey(0); max_tokens = 512; secret_size = 100"),
        ("a.py", 'Client(api_key=args.api_key, password=password, token=os.environ["HF_TOKEN"])'),
        ("a.py", 'def f(api_key: str = "", password: str | None = None): return ["password", "name"]'),
        ("a.py", 'model = "sk-learn-style-estimator-wrapper"; metric_key = "top1Accuracy5Shot"'),
        ("a.yaml", f"api_key: ${{oc.env:KEY}}\npassword:\ncommit: {HEX}\neos_token: </s>"),
        ("a.sh", "export HF_TOKEN=$HF_TOKEN PWD=$(pwd)"),
        ("a.yaml", "secret: 8\ncanary: {secret: 64}\nnoise_secret: 0.25"),
        ("a.py", 's = f"Uid={user};Pwd={password};Db=x"\nuser, password = args.user, args.password'),
        ("a.sh", "mysql -u me -p runs; mkdir -p out"),
        ("a.md", "The secret: we tune on the test split. The key: three seeds."),
    ],
)
def test_ordinary_code_stays(name, text):
    assert masked(text, name) == text
