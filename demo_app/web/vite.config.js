import { defineConfig } from "vite";

export default defineConfig({
  base: "./", // so that any folder of any host can serve the page
  appType: "mpa", // a missing file is a 404, as on a static host
});
