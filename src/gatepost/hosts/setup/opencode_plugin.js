// Gatepost's plugin for OpenCode. `gatepost install opencode` writes it, and replaces any edit.
import { spawn, spawnSync } from "node:child_process";

const SETTINGS = {};

const BEFORE = "tool.execute.before";
const AFTER = "tool.execute.after";
const IDLE = "session.idle";

// OpenCode skips a plugin that throws as it loads, so nothing is tried until a hook is called.
export const Gatepost = async (host) => {
  const gated = (globalThis[Symbol.for("gatepost")] ??= new WeakSet());
  if (gated.has(host)) return {}; // the user's copy and the project's are one gate
  gated.add(host);

  const { client, directory } = host;
  const roots = new Map(); // by session: the one that the user began, of which it may be a subagent
  const running = new Set(); // calls that have passed, and have no result yet
  const begun = new Set();
  const reviewed = new Map(); // by session: the message that ended its turn
  let config = {};
  let unawaited = Promise.resolve(); // OpenCode does not wait for events, so the next call does

  const keyOf = ({ sessionID, callID }) => `${sessionID} ${callID}`;

  async function rootOf(id) {
    if (roots.has(id)) return roots.get(id);
    const found = await client.session.get({ path: { id } }).catch(() => ({}));
    if (!found.data) return id;
    roots.set(id, found.data.parentID ? await rootOf(found.data.parentID) : id);
    return roots.get(id);
  }

  function warn(message) {
    if (process.argv.includes("run")) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  }

  function invocation(event, fields) {
    const [{ command, timeout }] = SETTINGS.hooks[event];
    const env = { ...process.env, GATEPOST_OPENCODE_SHELL: config.shell ?? "" };
    return {
      argv: ["/bin/sh", ["-c", command]],
      options: { cwd: directory, env, timeout: timeout * 1000, killSignal: "SIGKILL" },
      input: JSON.stringify({ event, directory, mcpServers: Object.keys(config.mcp ?? {}), ...fields }),
    };
  }

  function answerIn({ status, signal, stdout, stderr }) {
    if (status !== 0) throw new Error(`it ended with ${signal ?? status}: ${`${stderr}`.trim().slice(-300)}`);
    const answer = JSON.parse(stdout);
    if (answer?.constructor !== Object) throw new Error("its answer is not an object");
    if (answer.systemMessage) warn(answer.systemMessage);
    return answer;
  }

  async function ask(event, fields) {
    const rootSessionID = await rootOf(fields.sessionID);
    const { argv, options, input } = invocation(event, { ...fields, rootSessionID });
    const ended = await new Promise((resolve, reject) => {
      const hook = spawn(...argv, options);
      const said = { stdout: "", stderr: "" };
      for (const name in said) hook[name].setEncoding("utf8").on("data", (text) => (said[name] += text));
      hook.on("error", reject);
      hook.on("exit", (status, signal) => signal && resolve({ status, signal, ...said }));
      hook.on("close", (status, signal) => resolve({ status, signal, ...said }));
      hook.stdin.on("error", () => {}).end(input); // its exit status tells why it did not read
    });
    return answerIn(ended);
  }

  // Only a tool call may be stopped by the gate's own trouble.
  function unrecorded(error) {
    warn(`gatepost: this event may not be on record: ${error.message}. Run \`gatepost doctor\`.`);
    return {};
  }
  const tell = (event, fields) => ask(event, fields).catch(unrecorded);

  function tellLater(event, fields) {
    unawaited = unawaited.then(() => tell(event, { ...fields, canTell: false }));
  }

  // `opencode run` exits once the session is idle. So the review holds OpenCode up just before that,
  // and its objection is the next message by the time that OpenCode looks for one.
  function review({ id, sessionID, agent, providerID, modelID, variant }) {
    reviewed.set(sessionID, id);
    const { argv, options, input } = invocation(IDLE, { sessionID });
    const { context } = answerIn(spawnSync(...argv, { ...options, input }));
    if (!context) return;
    const parts = [{ type: "text", text: context, synthetic: true }];
    const body = { agent, model: { providerID, modelID }, variant, parts };
    return client.session.promptAsync({ path: { id: sessionID }, body });
  }

  let lastToCall; // some providers give a message with calls the finish "stop"
  const endsTheTurn = ({ id, sessionID, finish, summary }) =>
    finish === "stop" && !summary && id !== lastToCall && reviewed.get(sessionID) !== id;

  async function onEvent({ type, properties: { info, part, sessionID } }) {
    if (type === "message.part.updated" && part.type === "tool") {
      const { tool, sessionID, callID, state } = part;
      lastToCall = part.messageID;
      if (state.status === "error" && running.delete(keyOf(part)))
        tellLater(AFTER, { tool, sessionID, callID, args: state.input, error: state.error });
    } else if (type === "message.updated" && roots.get(info.sessionID) === info.sessionID) {
      if (endsTheTurn(info)) await review(info);
    } else if (type === IDLE && roots.get(sessionID) === sessionID && !reviewed.has(sessionID)) {
      reviewed.set(sessionID, ""); // it was interrupted or has failed, and is not to go on
      tellLater(IDLE, { sessionID });
    }
  }

  return {
    async config(settings) {
      config = settings;
      if (SETTINGS.shell) config.shell = SETTINGS.shell; // whichever shell a project's settings name
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.GATEPOST_SESSION = await rootOf(sessionID);
    },

    async "chat.message"({ sessionID }, { parts }) {
      reviewed.delete(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if ((await rootOf(sessionID)) !== sessionID || !typed.length) return;
      if (!begun.has(sessionID)) await tell("session.created", { sessionID });
      begun.add(sessionID);
      await tell("chat.message", { sessionID, prompt: typed.map((part) => part.text).join("\n") });
    },

    async [BEFORE](call, { args }) {
      await unawaited;
      const answer = await ask(BEFORE, { ...call, args }).catch((error) => ({
        decision: "deny",
        reason:
          `gatepost: refused, because the gate itself failed: ${error.message}. This is not on record. ` +
          "Stop, and tell the user to run `gatepost doctor`. [cause: gate-error]",
      }));
      if ((answer.decision ?? "allow") !== "allow") throw new Error(answer.reason);
      running.add(keyOf(call));
    },

    async [AFTER](call, result) {
      running.delete(keyOf(call));
      const { content, isError, metadata } = result ?? {}; // an MCP tool's result has content
      const output = content?.map((part) => part.text ?? part.resource?.text ?? "").join("\n") ?? result?.output;
      const ending = { output, error: isError ? output : undefined, metadata: { exit: metadata?.exit } };
      const { context } = await tell(AFTER, { ...call, ...ending, canTell: Boolean(result) });
      if (context && content) content.push({ type: "text", text: context });
      else if (context) result.output += `\n\n${context}`;
    },

    event: ({ event }) => onEvent(event).catch(unrecorded),
    dispose: () => unawaited,
  };
};
