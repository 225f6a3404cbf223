"""Languages and frameworks, together called stacks, and the words and files that show them."""

from __future__ import annotations


def _table(rows: dict[str, str]) -> dict[str, str]:
    return {word: stack for stack, words in rows.items() for word in words.split()}


LANGUAGE_OF_WORD = _table(
    {
        "python": "python python3 pytest pydantic asyncio sqlalchemy mypy pypi",
        "javascript": "javascript typescript js ts nodejs jest vitest npm pnpm deno eslint",
        "go": "golang goroutine goroutines",
        "rust": "rust tokio",
        "java": "java kotlin scala junit maven gradle jvm android",
        "dotnet": "c# csharp f# dotnet nuget xunit nunit blazor aspnet",
        "ruby": "ruby rspec",
        "php": "php phpunit",
        "swift": "swift swiftui ios xcode",
        "c": "c++ cpp cmake",
        "dart": "dart flutter",
        "elixir": "elixir",
    }
)
# Frameworks of one purpose rule each other out: a Vue project has no use for a React skill.
FRAMEWORKS = {
    "react": ("javascript", "pages"),
    "vue": ("javascript", "pages"),
    "angular": ("javascript", "pages"),
    "svelte": ("javascript", "pages"),
    "jest": ("javascript", "tests"),
    "vitest": ("javascript", "tests"),
    "django": ("python", "server"),
    "flask": ("python", "server"),
    "fastapi": ("python", "server"),
    "rails": ("ruby", "server"),
    "laravel": ("php", "server"),
    "symfony": ("php", "server"),
    "springboot": ("java", "server"),
    "quarkus": ("java", "server"),
}
FRAMEWORK_OF_WORD = {name: name for name in FRAMEWORKS} | _table(
    {"react": "reactjs nextjs", "vue": "vuejs nuxt", "svelte": "sveltekit"}
)
LANGUAGE_OF_EXTENSION = _table(
    {
        "python": "py pyi ipynb",
        "javascript": "js jsx mjs cjs ts tsx mts vue svelte",
        "go": "go",
        "rust": "rs",
        "java": "java kt scala",
        "dotnet": "cs fs razor",
        "ruby": "rb",
        "php": "php",
        "swift": "swift",
        "c": "c cc cpp cxx hpp",
        "dart": "dart",
        "elixir": "ex exs",
    }
)
_LANGUAGE_OF_BUILD_FILE = _table(
    {
        "python": "pyproject.toml setup.py setup.cfg requirements.txt pipfile pytest.ini",
        "javascript": "package.json tsconfig.json deno.json",
        "go": "go.mod go.work",
        "rust": "cargo.toml",
        "java": "pom.xml build.gradle build.gradle.kts build.sbt",
        "dotnet": "csproj fsproj sln",
        "ruby": "gemfile gemspec",
        "php": "composer.json",
        "swift": "package.swift xcodeproj",
        "c": "cmakelists.txt meson.build",
        "dart": "pubspec.yaml",
        "elixir": "mix.exs",
    }
)
# Everyday words that name a stack only in this company.
_JOINED = {
    **dict.fromkeys(("in go", "go code", "go service", "go module", "go project"), "golang"),
    **dict.fromkeys(("go app", "go package", "go test", "go tests", "go backend"), "golang"),
    **dict.fromkeys(("asp net", "net core"), "dotnet"),
    "spring boot": "springboot",
    "next js": "nextjs",
}


def stacks_in_words(words: list[str]) -> set[str]:
    """A framework brings its language."""
    stacks = set()
    previous = ""
    for word in words:
        meant = _JOINED.get(f"{previous} {word}", word)
        if meant in LANGUAGE_OF_WORD:
            stacks.add(LANGUAGE_OF_WORD[meant])
        if framework := FRAMEWORK_OF_WORD.get(meant):
            stacks.update((framework, FRAMEWORKS[framework][0]))
        previous = word
    return stacks


def language_of_build_file(name: str) -> str:
    name = name.lower()
    table = _LANGUAGE_OF_BUILD_FILE
    return table.get(name) or table.get(name.rpartition(".")[2], "")


def language_of_file(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2].partition(":")[0]
    stem, _, extension = name.lower().rpartition(".")
    return language_of_build_file(name) or (
        LANGUAGE_OF_EXTENSION.get(extension, "") if stem else ""
    )


def foreign_stacks(own: set[str]) -> set[str]:
    """The stacks that are out of place beside these. With no language known, none is."""
    foreign = set(LANGUAGE_OF_EXTENSION.values()) if own else set()
    for name in own & FRAMEWORKS.keys():
        foreign.update(other for other in FRAMEWORKS if FRAMEWORKS[other] == FRAMEWORKS[name])
    return foreign - own
