#!/bin/sh
# The plugin's hook: plugin.sh EVENT. It runs hook.py from an environment in the plugin's data
# folder, and has that built in the background when it is missing or old.
event=${1:-} data=${CLAUDE_PLUGIN_DATA:?} notice=
python=$data/current/bin/python
script=$data/current/packages/skill_router/bundled/hooks/hook.py
settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json

# As search_path in skill_router/base/program.py: no program comes from the project.
top=${CLAUDE_PROJECT_DIR:-$PWD}
case ${HOME:-}/ in "${top%/}"/*) top=/dev/null ;; esac
rest=$PATH: kept=
while [ -n "$rest" ]; do
  folder=${rest%%:*} rest=${rest#*:}
  case $folder/ in "$top"/* | /) ;; /*) kept=${kept:+$kept:}$folder ;; esac
done
PATH=${kept:-/usr/bin:/bin}

leave() {
  cat >/dev/null # or the host sees a broken pipe
  [ -z "$notice" ] || printf '%s\n' "$notice"
  exit 0
}

# Answers a slash command, which there is no program to run yet, with the last notice.
say_why() {
  notice=$(cat "$data/notice.json" || cat "$data/told.json") ||
    notice='{"systemMessage": "skill-router: is still being installed. Try again in a minute."}'
  context="<skill_router_output>$(text_of "$notice")</skill_router_output>"
  notice=$(printf '%s, "hookSpecificOutput": {"hookEventName": "%s", "additionalContext": "%s"}}' \
    "${notice%\}}" "$event" "$context")
} 2>/dev/null

text_of() {
  set -- "${1#*: \"}"
  printf %s "${1%\"*}"
}

# Stand down for a working hook in the settings, where that can be told without Python.
own=${XDG_DATA_HOME:-$HOME/.local/share}/skill-router
launched=
if [ -r "$own/launcher.txt" ] && grep -qs '/skill-router/launcher.* -X skill-router ' "$settings"; then
  while IFS= read -r word; do launched=${launched:-$word} last=$word; done <"$own/launcher.txt"
  [ -x "$launched" ] && [ -f "$last" ] || launched=
elif [ -x "$own/current/bin/python" ] && # as earlier releases registered it
  grep -qs -e 'skill-router/current/bin/python.* -X skill-router ' "$settings"; then
  leave
fi
# If that hook runs our own environment, it must still be kept up to date.
[ -z "$launched" ] || [ "$launched" = "$python" ] || leave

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
  export REFUSED_PYTHONS="$data/refused-pythons"
  said=$(/bin/sh "$CLAUDE_PLUGIN_ROOT/scripts/bootstrap" plugin "$data" 2>&1)
  status=$?
  # What find-python says: that it got a Python, or how to get one.
  said=$(printf '%s\n' "$said" | grep '^skill-router: ' | tail -n 1 | tr -d '"\\\001-\037')
  case $status in
    0) [ -n "$said" ] || return ;;
    127) said="skill-router: is not installed yet, and a new session tries again. It ${said#*: }" ;;
    *) return ;;
  esac
  if [ ! -L "$data/current" ] || python_changed >"$data/notice.new"; then
    printf '{"systemMessage": "%s"}\n' "$said" >"$data/notice.new"
  fi
  [ -s "$data/notice.new" ] && mv "$data/notice.new" "$data/notice.json"
}

# Only a session's start tries again after a failure. Of many prompts, one makes the folder.
if [ ! -d "$data/attempted" ] && mkdir -p "$data" && mkdir "$data/attempted" ||
  [ "$event" = SessionStart ]; then
  (build) &
fi

if [ -f "$data/notice.json" ] && { [ "$event" = SessionStart ] || [ "$event" = UserPromptSubmit ]; }; then
  mv "$data/notice.json" "$data/told.json" && notice=$(cat "$data/told.json") &&
    is_news "$notice" || notice=
fi
if [ ! -x "$python" ] || [ ! -f "$script" ]; then
  if [ -L "$data/current" ]; then
    [ -n "$notice" ] || python_changed
  elif [ "$event" = UserPromptSubmit ] && grep -q '"prompt": *"/skill-router:'; then
    say_why
  fi
  leave
fi
[ -z "$launched" ] || leave

# With --plugin the hook stands down for a working one in the settings.
set -- "$python" -I -S -X skill-router "$script" --plugin
[ -n "$notice" ] || exec "$@"

# An answer is one JSON object, so the notice joins the router's own.
answer=$("$@") start='{"systemMessage":'
case $answer in
  '') printf '%s\n' "$notice" ;;
  "$start"*) printf '%s"%s\\n%s\n' "$start" "$(text_of "$notice")" "${answer#"$start"*\"}" ;;
  *) printf '%s, %s\n' "${notice%\}}" "${answer#\{}" ;;
esac
