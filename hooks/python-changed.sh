#!/bin/sh
# Usage: python-changed.sh hook|command PYTHON [ARGUMENT...]
# If an installation's Python has been upgraded or removed, this says so with the command that mends
# it, and exits 1. It is shell because no Python may be left, and a hook runs it only after failing.
# "hook" answers the host, once for each breakage. "command" answers in a terminal, each time.
mode=$1 python=$2
shift 2
PATH=/usr/bin:/bin:$PATH # not a project's programs
here=${0%/*}
environment=${python%/*/*}
script=$here/hook.py
if [ -L "$environment/packages" ]; then # built by install.sh or the plugin
  script=$environment/packages/skill_router/bundled/hooks/hook.py
fi
"$python" -I -S "$script" --check </dev/null >/dev/null 2>&1 && exit 0
[ "${1:-}" = --mod ] && exit 1 # whose answer nobody sees

quoted() {
  case $1 in
    *[!A-Za-z0-9/._-]*) printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")" ;;
    *) printf %s "$1" ;;
  esac
}

as_json() {
  printf '"%s"' "$(printf %s "$1" | tr '\001-\037' ' ' | sed 's/[\\"]/\\&/g')"
}

# As skill_router/base/told.py does, and in its folder: whoever makes the empty file tells the user.
is_news() (
  told=${XDG_STATE_HOME:-$HOME/.local/state}/skill-router/told
  identity=$(cd "$environment" && pwd -P && ls -il pyvenv.cfg)
  umask 077 && set -C
  mkdir -p "$told" && : >"$told/python-$(printf %s "$identity" | cksum | tr ' ' -)"
) 2>/dev/null

# What the package was installed from. Installers note that, unless it was an index.
record=$(printf '%s\n' "$here"/../../../skill_router-*/direct_url.json | head -n 1)
url=$(sed -n 's/.*"url": *"\([^"]*\)".*/\1/p' "$record" 2>/dev/null)
origin() {
  if [ -f "$here/../pyproject.toml" ]; then
    quoted "${here%/*}"
  elif [ -n "$url" ]; then
    grep -q vcs_info "$record" && printf git+
    quoted "$url"
  else
    printf skill-router
  fi
}

needs='With Python 3.11 or newer installed'
programs=${python%/*}
setup="$(quoted "$programs/skill-router") setup"
any_python="sh $(quoted "${here%/*}/scripts/find-python") --run"
if [ -L "$environment/packages" ]; then
  source=$environment/source url=
  [ -d "$source" ] || source=${here%/*}
  fix="sh $(quoted "$source/install.sh") --repair $(quoted "${environment%/*}")"
elif [ -f "$environment/pipx_metadata.json" ]; then
  fix="pipx reinstall skill-router && $setup"
elif [ -f "$environment/uv-receipt.toml" ]; then
  fix="uv tool install --force $(origin) && $setup"
else
  # A new environment: the old may hold other packages of the user's, and a system's takes none.
  new=$(quoted "$environment-new")
  [ -f "$environment/pyvenv.cfg" ] || new=$(quoted "$HOME/.local/share/skill-router/venv")
  programs=$new/${programs##*/}
  fix="$any_python -m venv $new && $programs/pip install $(origin) && $programs/skill-router setup"
fi
folder=$(printf %s "${url#file://}" | sed 's/%20/ /g')
case $folder:$url in
  *%*:file:*) ;; # a name that is not decoded here
  *:file:*) [ -e "$folder" ] || needs="It was installed from $folder, which is gone. With a copy there" ;;
esac
# Setup must be told the host again.
case "$fix: $* " in *'setup: --host '*) fix="$fix --host $2" ;; esac
fault='the Python that it was installed with has been upgraded or removed, so nothing is routed'
text="skill-router: $fault. $needs, run: $fix"

case "$mode $* " in
  hook*)
    # Beside a tool call, the message might reach only a subagent.
    case $(cat) in
      *'"tool_name"'* | *'"toolName"'* | *'"tool_calls"'*) exit 1 ;;
      *'"/skill-router:'*) ;; # the user asks
      *) is_news || exit 1 ;;
    esac
    case " $* " in
      *' copilot '*) printf '{"type": "progress", "message": %s}\n' "$(as_json "$text")" ;;
      *) printf '{"systemMessage": %s}\n' "$(as_json "$text")" ;;
    esac
    ;;
  'command doctor'*' --json '*)
    printf '{"ok": false, "errors": 1, "warnings": 0, "findings": [%s]}\n' \
      "{\"check\": \"hook\", \"status\": \"error\", \"message\": \"$fault\", \"fix\": $(as_json "$fix"), \"choices\": []}"
    ;;
  'command doctor '*) printf '%s\n' "$text" ;;
  *) printf '%s\n' "$text" >&2 ;;
esac
exit 1
