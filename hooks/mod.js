// skill-router's mod for Claude Code. It lends the planner the session's own login.
//
// Python says whether to ask and what, and is handed the result. The mod adds nothing to the
// prompt: the ordinary hook runs next and delivers, with that result or without it.

// The hook's command on this machine, as setup left it. People sync the folder that this file is in.
async function command($) {
  let data = await $.env.get("XDG_DATA_HOME")
  if (!/^(\/|.:)/.test(data ?? "")) {
    const isWindows = (await $.env.get("OS")) === "Windows_NT"
    data = `${isWindows ? await $.env.get("USERPROFILE") : await $.env.get("HOME")}/.local/share`
  }
  return (await $.fs.read(`${data}/skill-router/launcher.txt`)).trimEnd().split("\n")
}

async function python($, root, input) {
  const { stdout } = await $.process.run([...(await command($)), "--mod"], {
    stdin: JSON.stringify(input),
    env: { CLAUDE_PROJECT_DIR: root },
    timeoutMs: 5000, // it ends by itself in 2 s, once it has started
  })
  return stdout ? JSON.parse(stdout) : null
}

// The client throws on a request that it will not send, as one in a form newer than it knows.
async function complete($, requests) {
  for (const request of requests) {
    try {
      return await $.model.complete(request)
    } catch {
      continue
    }
  }
  return { isAnswered: false, reason: "refused" }
}

async function ask($, root, event, question) {
  const result = await complete($, question.requests)
  await python($, root, { event, note: question.note, result })
}

export function register(on) {
  on("classic.UserPromptSubmit", async ($, event, next) => {
    try {
      const root = await $.session.root()
      const question = await python($, root, { event })
      if (question?.waits) {
        await ask($, root, event, question)
      } else if (question) {
        $.clock.after(1, () => ask($, root, event, question).catch(() => {}))
      }
    } catch {
      // The prompt gets the local result.
    }
    return next(event)
  })
}
