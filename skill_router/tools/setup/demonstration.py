"""The dry run that ends an install."""

from __future__ import annotations

import json
import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from skill_router.base.terminal import Styled, say
from skill_router.core.settings import PREFIX
from skill_router.hosts import host_option
from skill_router.tools.setup.advice import first_skills_command

_STARTER_PROMPT = "build a customer portal"


def show_dry_run(program: Path, host: str) -> None:
    """Never with the LLM: installing sends nothing anywhere."""
    environment = {**os.environ, f"{PREFIX}LLM_MODE": "off"}
    where = host_option(host).split()
    listed = subprocess.run(
        [program, "list", "--json", *where], stdout=subprocess.PIPE, env=environment
    )
    prompt = _prompt_for(json.loads(listed.stdout)) if listed.returncode == 0 else ""
    say(f"\nA dry run on {'your skills' if prompt else 'the starter library'}:")
    words = ["route", prompt, *where] if prompt else ["route", _STARTER_PROMPT, "--starter"]
    say(Styled(f"$ skill-router {shlex.join(words)}", "bold"))
    subprocess.run([program, *words], env=environment)
    if not prompt:
        say(f"\nNo skills are installed yet. To get some: {first_skills_command(host)}")


def _prompt_for(listing: dict[str, Any]) -> str:
    """One that shows dependencies, if the library has any."""
    triggers = [trigger for task in listing["tasks"] for trigger in task["triggers"]]
    if triggers and listing["skills"]:
        return str(triggers[0])
    skill = max(listing["skills"], key=lambda row: len(row["depends_on"]), default=None)
    return f"use the {skill['name']} skill" if skill else ""
