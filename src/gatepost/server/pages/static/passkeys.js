// Holds back a form that needs a passkey, has the device answer the server's challenge for it, and then
// submits it again with that answer in its `passkey` field.

const NEEDS_ONE = "signs" in document.documentElement.dataset ? "[data-passkey], [data-approves]" : "[data-passkey]";
const EXPLANATIONS = {
  NotAllowedError: "No passkey was used, so nothing was changed.",
  InvalidStateError: "This device already has a passkey of yours.",
  SecurityError: "Passkeys work only at the address that the server was given with --url.",
};
let isBusy = false;

const decode = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const encode = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

async function challengeFor(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  body.set("passkey", "ask");
  const response = await fetch(button?.getAttribute("formaction") ?? form.action, { method: "POST", body });
  const reply = await response.json().catch(() => ({ error: "The server gave no challenge. Reload the page." }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

// By hand, since phones that are a few years old have no `parseRequestOptionsFromJSON` or `toJSON`.
async function respond({ method, options }) {
  if (!window.PublicKeyCredential) throw new Error("This browser cannot use passkeys here.");
  options.challenge = decode(options.challenge);
  for (const each of [options.user ?? [], options.allowCredentials ?? [], options.excludeCredentials ?? []].flat()) {
    each.id = decode(each.id);
  }
  const { id, type, response } = await navigator.credentials[method]({ publicKey: options });
  const parts = ["clientDataJSON", "attestationObject", "authenticatorData", "signature"].filter((name) => response[name]);
  const encoded = Object.fromEntries(parts.map((name) => [name, encode(response[name])]));
  return JSON.stringify({ id, rawId: id, type, response: encoded });
}

function add(form, tag, properties) {
  return form.appendChild(Object.assign(document.createElement(tag), properties));
}

async function submitSigned(form, button) {
  isBusy = true;
  form.querySelector(".unsigned")?.remove();
  try {
    const value = await respond(await challengeFor(form, button));
    const field = add(form, "input", { type: "hidden", name: "passkey", value });
    form.requestSubmit(button);
    field.remove(); // it is good once
  } catch (problem) {
    const textContent = EXPLANATIONS[problem.name] ?? problem.message;
    add(form, "p", { className: "unsigned callout bad", textContent }).setAttribute("role", "alert");
  }
  isBusy = false;
}

// While capturing, so that no other listener sends the form unsigned.
addEventListener(
  "submit",
  (event) => {
    const { target: form, submitter: button } = event;
    if (!form.matches(NEEDS_ONE) || form.elements.passkey) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!isBusy && !form.querySelector("[aria-disabled=true]")) submitSigned(form, button);
  },
  { capture: true },
);
