"""A generated monorepo with instruction files, and the text that tools print about it."""

import random
import subprocess
from dataclasses import dataclass
from pathlib import Path

NOUNS = (
    *("order", "invoice", "customer", "basket", "refund", "ledger", "parcel", "coupon"),
    *("address", "payment", "stock", "review", "session", "account", "report", "queue"),
)
VERBS = ("load", "save", "check", "merge", "price", "send", "cancel", "parse", "index", "render")
PACKAGES = ("api", "web", "worker", "billing", "search", "admin")


def sentence(rng: random.Random) -> str:
    first, second, third = rng.sample(NOUNS, 3)
    verb, other = rng.sample(VERBS, 2)
    return f"{verb.title()} each {first} before you {other} its {second}, and keep the {third}."


def prose(rng: random.Random, sentences: int) -> str:
    return " ".join(sentence(rng) for _ in range(sentences))


def source(rng: random.Random, lines: int) -> str:
    """TypeScript with as many quotes, backslashes and brackets as real code has."""
    text = [f'import {{ {noun}s }} from "../store/{noun}";' for noun in rng.sample(NOUNS, 4)]
    while len(text) < lines:
        verb, noun, field = rng.choice(VERBS), rng.choice(NOUNS), rng.choice(NOUNS)
        text += [
            "",
            f"/** {sentence(rng)} */",
            f"export async function {verb}{noun.title()}(id: string, options: Options = {{}}) {{",
            f"  const {noun} = await {noun}s.find({{ id, limit: {rng.randrange(500)} }});",
            f'  if (!{noun} || {noun}.state === "closed") {{',
            f'    throw new NotFound("{noun}", id.replace(/\\s+/g, "-"));',
            "  }",
            f"  const rows = {noun}.{field}s.filter((row) => row.tags[0] !== options.tag);",
            "  return rows.map((row) => ({ ...row, total: row.price * row.count }));",
            "}",
        ]
    return "\n".join(text[:lines])


def test_output(rng: random.Random, lines: int) -> str:
    def line() -> str:
        noun, verb = rng.choice(NOUNS), rng.choice(VERBS)
        return f' ✓ src/{noun}.test.ts > {verb}s a "{noun}" once ({rng.randrange(90)} ms)'

    return "\n".join(line() for _ in range(lines))


def instructions(rng: random.Random, title: str, lines: int) -> str:
    return "\n".join([f"# {title}", "", *(f"- {sentence(rng)}" for _ in range(lines))])


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n", encoding="utf-8")


def git(root: Path, *args: str) -> None:
    """Runs git with none of the user's configuration."""
    who = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    sealed = ["env", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1"]
    subprocess.run([*sealed, "git", *who, "-C", root, *args], check=True, capture_output=True)


@dataclass
class Project:
    root: Path
    launch: dict[Path, str]
    """The text of the files that load at launch."""
    nested: dict[Path, str]
    """The text of each package's CLAUDE.md."""

    @classmethod
    def create(cls, root: Path) -> "Project":
        rng = random.Random(1)
        launch = {
            root / "CLAUDE.md": instructions(rng, "Shop", 80),
            root / ".claude/rules/style.md": instructions(rng, "Style", 25),
        }
        nested = {
            root / "packages" / name / "CLAUDE.md": instructions(rng, name, 30) for name in PACKAGES
        }
        for path, text in (launch | nested).items():
            write(path, text)
        for name in PACKAGES:
            for noun in NOUNS:
                write(root / "packages" / name / "src" / f"{noun}.ts", source(rng, 40))
        scoped = '---\npaths: ["**/*.sql"]\n---\n' + instructions(rng, "Migrations", 15)
        write(root / ".claude/rules/migrations.md", scoped)
        write(root / ".mcp.json", '{"mcpServers":{"docs":{"command":"docs-server"}}}')
        write(root / ".gitignore", "node_modules/\ndist/\n*.log")
        git(root, "init", "--initial-branch=main")
        return cls(root, launch, nested)
