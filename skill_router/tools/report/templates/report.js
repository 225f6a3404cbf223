"use strict";

function sortBy(heading) {
  const table = heading.closest("table");
  const isNumber = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const isDescending = before ? before === "ascending" : isNumber;
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");

  const compare = new Intl.Collator(undefined, { numeric: true }).compare;
  const key = (row) => row.cells[heading.cellIndex].dataset.key;
  const body = table.tBodies[0];
  const rows = [...body.rows];
  rows.sort((a, b) => compare(key(a), key(b)) * (isDescending ? -1 : 1));
  body.replaceChildren(); // moving rows one by one is slow in a long table
  body.append(...rows);
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => sortBy(heading));
}

const search = document.getElementById("search");
const skillRows = [...document.querySelectorAll("#skills tbody tr")];

for (const row of skillRows) row.addEventListener("click", () => row.classList.toggle("open"));

function showSkills(isWanted) {
  for (const row of skillRows) row.hidden = !isWanted(row);
  const shown = skillRows.filter((row) => !row.hidden).length;
  document.getElementById("shown").value = `${shown} of ${skillRows.length}`;
}

search?.addEventListener("input", () => {
  const words = search.value.toLowerCase().split(/\s+/);
  showSkills((row) => {
    const text = row.textContent.toLowerCase();
    return words.every((word) => text.includes(word));
  });
});

for (const button of document.querySelectorAll("button.plugin")) {
  button.addEventListener("click", () => {
    search.value = button.textContent;
    showSkills((row) => row.cells[1].dataset.key === button.textContent);
    search.scrollIntoView({ behavior: "smooth" });
  });
}

for (const button of document.querySelectorAll("button.copy")) {
  button.addEventListener("click", async () => {
    const code = button.previousElementSibling;
    getSelection().selectAllChildren(code); // for a browser that refuses the clipboard
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

for (const box of document.querySelectorAll(".box")) {
  const edges = document.querySelectorAll(`.edge[data-ends~="${box.dataset.box}"]`);
  box.addEventListener("mouseenter", () => edges.forEach((edge) => edge.classList.add("lit")));
  box.addEventListener("mouseleave", () => edges.forEach((edge) => edge.classList.remove("lit")));
}
