// Logging in by a link, logging out, and keeping a browser's tabs in one role. Hosted stands only.

function postForm(action, fields = {}) {
  const form = Object.assign(document.createElement("form"), { method: "post", action });
  for (const [name, value] of Object.entries(fields)) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
}

// The token is in the fragment, which a browser sends to no server and no proxy's log.
function logInFromLink() {
  if (!location.hash.startsWith("#token=")) return;
  const token = decodeURIComponent(location.hash.slice("#token=".length));
  const next = location.pathname + location.search;
  history.replaceState(null, "", next);
  postForm("/login", { token, next });
}
addEventListener("DOMContentLoaded", logInFromLink);
addEventListener("hashchange", logInFromLink);

// A WebSocket keeps the role with which it was opened, so the other tabs reload after a change.
// Unlike a cookie, localStorage is separate for each port.
function announceRole(role) {
  localStorage.setItem("console_role", role);
  addEventListener("storage", (event) => {
    if (event.key === "console_role" && event.newValue !== role) location.reload();
  });
}
