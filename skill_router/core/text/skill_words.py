"""The words by which a skill's name, description and triggers say what it is for, or do not."""

from __future__ import annotations

from skill_router.core.text.words import content_stems, word_set

# In a name, these add no subject of their own: `use-railway` and `railway-cli` are `railway`.
NO_SUBJECT = word_set(
    """a an and the for with to my our use using usage skill skills helper assistant expert pro
    specialist master mastery guide guidelines guidance rules best practices patterns reference
    basics essentials tips workflow workflows team house project company org"""
)
OF_A_PROGRAM = NO_SUBJECT | word_set(
    """cli mcp server api tool tools toolkit command commands ops operations admin manage manager
    management automation integration platform deploy deployment deployments deploying deploys
    package runtime development dev io"""
)
STYLE_NOUNS = word_set(
    "style styles styleguide conventions convention standards guidelines idioms idiomatic"
)
OF_A_STYLE = (
    NO_SUBJECT
    | STYLE_NOUNS
    | word_set(
        """code coding lang language programming development dev developer write writing modern
        effective clean script scripts scripting source"""
    )
)
# Words that turn up in requests to a coding agent whatever their subject.
EVERYDAY_STEMS = frozenset(
    content_stems(
        """add all app application bug build change check class code create data edit error every
        everything explain feature file find fix function get give go help implement improve issue
        line list look make method more new not now one problem program project question read
        remove repo run script see set setup show start stuff task tell test thing try up update
        use work write"""
    )
)
# Programs that all kinds of work run. A skill is for one only if its name says nothing else.
EVERYDAY_PROGRAMS = word_set(
    """gh glab npm pnpm yarn bun uv pip poetry cargo make just mise docker curl wget jq ssh brew
    apt gradle mvn bundle composer pytest claude sudo"""
)
BROAD_SERVERS = word_set("github gitlab aws azure google")  # each serves many kinds of work
# To run one of these says which language the project is in, and not what the agent is doing.
INTERPRETERS = word_set(
    "git go python python3 node deno ruby php java swift dotnet dart perl bash sh zsh pwsh"
)

# Each language's extensions, and the words for it.
_LANGUAGES = {
    "go": "go golang",
    "py": "python pythonic py",
    "ts tsx mts": "typescript ts",
    "js jsx mjs cjs": "javascript js",
    "rs": "rust",
    "java": "java",
    "kt kts": "kotlin",
    "scala": "scala",
    "cs": "c# csharp dotnet",
    "fs": "f# fsharp",
    "rb": "ruby",
    "php": "php",
    "swift": "swift swiftui",
    "c h": "c",
    "cpp cc cxx hpp": "c++ cpp",
    "dart": "dart flutter",
    "ex exs": "elixir",
    "erl": "erlang",
    "hs": "haskell",
    "ml mli": "ocaml",
    "clj cljs": "clojure",
    "lua": "lua",
    "zig": "zig",
    "nix": "nix",
    "jl": "julia",
    "r": "r",
    "pl pm": "perl",
    "sol": "solidity",
    "sh bash": "bash shell",
    "ps1 psm1": "powershell",
    "sql": "sql",
    "css scss": "css scss sass",
    "html": "html",
    "md mdx": "markdown",
    "tf": "terraform hcl",
    "proto": "protobuf proto",
    "vue": "vue",
    "svelte": "svelte",
}
ALSO_PLAIN_WORDS = word_set("go c r shell proto make just bundle")
EXTENSIONS_OF_LANGUAGE = {
    word: extensions for extensions, words in _LANGUAGES.items() for word in words.split()
}
# A style for one of these needs a project that uses it.
EXTENSIONS_OF_FRAMEWORK = {"react": "tsx jsx", "rails": "rb", "django": "py", "laravel": "php"}
