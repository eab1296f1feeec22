import { attempt, byId, post, recall } from "../galley.js";

const password = byId("password", HTMLInputElement);

byId("login", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(async () => {
    password.select();
    await post("/api/login", { name: byId("name", HTMLInputElement).value, password: password.value });
    // A link must not be able to send somebody on to another site.
    const next = URL.parse(recall("next") ?? "/", location.origin);
    location.replace(next?.origin === location.origin ? next.href : "/");
  }, byId("problems", HTMLElement));
});
