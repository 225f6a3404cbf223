#!/bin/sh
# The plugin's hook: plugin.sh EVENT. It runs hook.py from an environment in the plugin's data
# folder, and has that built in the background when it is missing or old.
data=${CLAUDE_PLUGIN_DATA:?}
python=$data/current/bin/python
script=$data/current/packages/skill_router/bundled/hooks/hook.py
settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json

# As search_path in skill_router/base/program.py: no program comes from the project.
top=${CLAUDE_PROJECT_DIR:-$PWD}
case ${HOME:-}/ in "${top%/}"/*) top=/dev/null ;; esac
rest=$PATH: PATH=
while [ -n "$rest" ]; do
  folder=${rest%%:*} rest=${rest#*:}
  case $folder/ in "$top"/* | /) ;; /*) PATH=${PATH:+$PATH:}$folder ;; esac
done
PATH=${PATH:-/usr/bin:/bin}

leave() {
  cat >/dev/null # or the host sees a broken pipe
  exit 0
}

# Stand down for a working hook in the settings. That of install.sh is told without Python.
if [ -x "${XDG_DATA_HOME:-$HOME/.local/share}/skill-router/current/bin/python" ] &&
  grep -qs -e 'skill-router/current/bin/python.* -X skill-router ' "$settings"; then
  leave
fi

# As skill_router/base/told.py does, and in its folder: whoever makes the empty file tells the user.
is_news() (
  told=${XDG_STATE_HOME:-$HOME/.local/state}/skill-router/told
  umask 077 && set -C
  mkdir -p "$told" && : >"$told/plugin-$(printf %s "$1" | cksum | tr ' ' -)"
) 2>/dev/null

python_changed() {
  /bin/sh "$CLAUDE_PLUGIN_ROOT/hooks/python-changed.sh" hook "$python"
}

build() {
  # Not on the call: the shell would keep a copy of our stdout, and the host waits for that.
  exec </dev/null >/dev/null 2>&1
  /bin/sh "$CLAUDE_PLUGIN_ROOT/scripts/bootstrap" plugin "$data"
  [ $? -eq 127 ] || return
  if [ -L "$data/current" ] && ! python_changed >"$data/notice.new"; then
    [ -s "$data/notice.new" ] && mv "$data/notice.new" "$data/notice.json"
  else
    echo '{"systemMessage": "skill-router: needs Python 3.11 or newer, and found none. Install one, then start a new session."}' >"$data/notice.new"
    mv "$data/notice.new" "$data/notice.json"
  fi
}

# Only a session's start tries again after a failure. Of many prompts, one makes the folder.
if [ ! -d "$data/attempted" ] && mkdir -p "$data" && mkdir "$data/attempted" ||
  [ "$1" = SessionStart ]; then
  (build) &
fi

# An answer is one JSON object, so a notice goes out only where the router has none to give.
has_spoken=
if [ -f "$data/notice.json" ] && { [ "$1" = SessionStart ] || [ ! -x "$python" ]; }; then
  notice=$(cat "$data/notice.json") && rm "$data/notice.json" && is_news "$notice" &&
    printf '%s\n' "$notice" && has_spoken=yes
fi
if [ ! -x "$python" ] || [ ! -f "$script" ]; then
  [ -z "$has_spoken" ] && [ -L "$data/current" ] && python_changed
  leave
fi

# With --plugin the hook stands down for a working one in the settings.
exec "$python" -I -S -X skill-router "$script" --plugin
