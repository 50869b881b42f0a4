const buttons = document.querySelectorAll(".sorts button");
for (const button of buttons) {
  button.addEventListener("click", () => {
    const list = document.getElementById("functions"), key = button.dataset.key;
    const rows = [...list.children].sort((a, b) =>
      key === "name" ? a.dataset.name.localeCompare(b.dataset.name) : b.dataset[key] - a.dataset[key]);
    list.append(...rows);
    for (const other of buttons) other.setAttribute("aria-pressed", other === button);
  });
}
