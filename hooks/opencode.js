// skill-router's plugin for OpenCode, written by `skill-router setup --host opencode`.
// An exception here would kill the user's prompt, so every hook catches its own.
const COMMAND = []

const HOOK_TIMEOUT_MS = 15000
const LOOKUP_TIMEOUT_MS = 500
const REPLY_CHARACTERS = 1500
const CHANGING_TOOLS = ["edit", "write", "apply_patch", "bash"]
const TOOLS = [...CHANGING_TOOLS, "read", "skill", "plan_exit"]
const PLAN_FILE = /[\\/]plans[\\/][^\\/]+\.md$/

const guarded = (hook) => async (input, output) => {
  try {
    return await hook(input, output)
  } catch {}
}

// The result of `ask`, or undefined if it fails or is slow.
const lookUp = (ask) =>
  new Promise((resolve) => {
    const timer = setTimeout(resolve, LOOKUP_TIMEOUT_MS)
    Promise.resolve()
      .then(ask)
      .then((answer) => resolve(answer?.data))
      .catch(() => resolve())
      .finally(() => clearTimeout(timer))
  })

// What a command prints for a payload, or undefined if it cannot be started.
async function run([program, ...words], payload) {
  const { spawn } = await import("node:child_process")
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true }
    const child = spawn(program, words, options)
    const chunks = []
    const finish = () => {
      clearTimeout(timer)
      resolve(Buffer.concat(chunks).toString())
    }
    const timer = setTimeout(() => {
      child.kill("SIGKILL")
      finish()
    }, HOOK_TIMEOUT_MS)
    child.on("error", () => resolve()).on("close", finish)
    child.stdout.on("error", finish).on("data", (chunk) => chunks.push(chunk))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
}

// The hook's command on this machine, as setup left it. With it, no shell has to be started.
async function ownCommand() {
  if (COMMAND[2]?.startsWith("grep ")) return COMMAND // a team's, which gives way to the user's own
  const { existsSync, readFileSync } = await import("node:fs")
  const home = (await import("node:os")).homedir()
  const moved = process.env.XDG_DATA_HOME ?? ""
  const file = `${/^(\/|.:)/.test(moved) ? moved : `${home}/.local/share`}/skill-router/launcher.txt`
  const words = existsSync(file) ? readFileSync(file, "utf8").trimEnd().split("\n") : [""]
  if (existsSync(words[0]) && existsSync(words.at(-1))) return [...words, "--host", "opencode"]
  if (process.platform !== "win32") return COMMAND
  return [`${home}/.local/bin/skill-router.exe`, "hook", "--host", "opencode", "-X", "skill-router"]
}

const runHook = async (payload) => JSON.parse((await run(await ownCommand(), payload)) || "{}")

const textOf = (parts) =>
  parts
    .filter((part) => part.type === "text" && !part.synthetic)
    .map((part) => part.text)
    .join("\n")

export const SkillRouter = async (host) => {
  const parents = new Map() // a subagent is a session with a parent
  const plans = new Map() // `plan_exit`, which succeeds only on approval, does not name the file

  const undone = new Set() // sessions that have lost messages since their last prompt

  async function parentOf(id) {
    if (!parents.has(id)) {
      const session = await lookUp(() => host.client.session.get({ path: { id } }))
      parents.set(id, session?.parentID)
    }
    return parents.get(id)
  }

  async function lastReply(id) {
    const ask = () => host.client.session.messages({ path: { id }, query: { limit: 4 } })
    const messages = await lookUp(ask)
    const answers = (Array.isArray(messages) ? messages : []).filter((m) => m.info?.role === "assistant")
    const texts = answers.map((message) => textOf(message.parts ?? [])).filter(Boolean)
    return (texts.at(-1) ?? "").slice(-REPLY_CHARACTERS)
  }

  // The context for the agent, or undefined.
  async function send(name, id, fields) {
    const parent = await parentOf(id)
    const where = { session_id: parent ?? id, agent_id: parent ? id : "", cwd: host.directory }
    const answer = await runHook({ hook_event_name: name, ...where, ...fields })
    if (answer.systemMessage) {
      const body = { message: answer.systemMessage, variant: "info" }
      lookUp(() => host.client.tui.showToast({ body }))
    }
    const context = answer.hookSpecificOutput?.additionalContext
    return typeof context === "string" ? context : undefined
  }

  // The skill that a call must wait for, with the reason, or undefined.
  const refusalOf = guarded(({ tool, sessionID }, { args }) => {
    if (!CHANGING_TOOLS.includes(tool)) return
    const { command, filePath, patchText } = args
    const fields = { tool_name: tool, tool_input: { command, filePath, patchText } }
    return send("tool.execute.before", sessionID, fields)
  })

  return {
    event: guarded(async ({ event }) => {
      const { info, sessionID } = event.properties
      if (event.type === "session.created") parents.set(info.id, info.parentID)
      if (event.type === "message.removed") undone.add(sessionID)
      if (event.type === "session.compacted") await send(event.type, sessionID, {})
    }),

    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      const fields = { prompt: textOf(parts), last_reply: await lastReply(sessionID) }
      if (undone.delete(sessionID)) await send("message.removed", sessionID, {})
      const text = await send("chat.message", sessionID, { ...fields, agent_type: message.agent })
      if (!text) return
      // Parts are stored in the order of their ids, and one without an id kills the prompt.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}s`
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    }),

    // Here an exception stops only the call, and its text goes to the agent.
    "tool.execute.before": async (input, output) => {
      const refusal = await refusalOf(input, output)
      if (refusal) throw new Error(refusal)
    },

    "tool.execute.after": guarded(async ({ tool, sessionID, args }, result) => {
      if (Array.isArray(result.content)) {
        // Only an MCP tool's result has this form.
        const text = await send("tool.execute.after", sessionID, { tool_name: tool, is_mcp: true })
        if (text) result.content.push({ type: "text", text })
        return
      }
      if (!TOOLS.includes(tool) || typeof result.output !== "string") return
      const { name, command, filePath, patchText, offset } = args
      if (tool !== "read" && PLAN_FILE.test(filePath)) plans.set(sessionID, filePath)
      const text = await send("tool.execute.after", sessionID, {
        tool_name: tool,
        tool_input: { name, command, filePath, patchText },
        plan_file: plans.get(sessionID),
        exit_code: result.metadata?.exit,
        is_partial: offset > 1 || result.metadata?.truncated,
      })
      if (text) result.output += `\n\n${text}`
    }),
  }
}
