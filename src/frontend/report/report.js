// Finds flows by name, opens the step that a link leads to, and shows the end of each log.

const search = document.querySelector("input[type=search]");

function filter() {
  const words = search instanceof HTMLInputElement ? search.value.toLowerCase().split(/\s+/) : [];
  for (const flow of document.querySelectorAll(".flow")) {
    const name = flow.querySelector(".name")?.textContent?.toLowerCase() ?? "";
    flow.toggleAttribute("hidden", !words.every((word) => name.includes(word)));
  }
  document.getElementById("overview")?.toggleAttribute("hidden", words.join("") !== "");
  document.getElementById("none")?.toggleAttribute("hidden", Boolean(document.querySelector(".flow:not([hidden])")));
}

/** @param {string} hash */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  document.getElementById("all")?.click();
  for (let part = target.closest("details"); part; part = part.parentElement?.closest("details") ?? null) part.open = true;
  target.scrollIntoView({ block: "start" });
}

/** @param {ParentNode} part */
function showEndsOfLogs(part) {
  for (const log of part.querySelectorAll(".log")) log.scrollTop = log.scrollHeight;
}

search?.addEventListener("input", filter);
for (const link of document.querySelectorAll("#overview a")) {
  link.addEventListener("click", () => reveal(link.getAttribute("href") ?? ""));
}
for (const flow of document.querySelectorAll(".flow")) flow.addEventListener("toggle", () => showEndsOfLogs(flow));
showEndsOfLogs(document);
reveal(location.hash);
