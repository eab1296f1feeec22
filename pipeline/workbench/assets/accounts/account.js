import { attempt, byId, post, toast } from "../galley.js";

const form = byId("change", HTMLFormElement);
const [old, fresh, again] = ["old", "new", "again"].map((id) => byId(id, HTMLInputElement));

byId("logout", HTMLButtonElement).addEventListener("click", () =>
  attempt(async () => {
    await post("/api/logout", {});
    location.assign("/login");
  }),
);

form.addEventListener("input", () => again.setCustomValidity(again.value === fresh.value ? "" : "The two differ."));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    await post("/api/account/password", { old: old.value, new: fresh.value });
    form.reset();
    toast("Your password is changed, and your other sessions have ended.");
  }, byId("problems", HTMLElement));
});
