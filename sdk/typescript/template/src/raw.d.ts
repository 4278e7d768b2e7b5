// The type of a file that is imported as text, as in `import text from "./pass.json?raw"`.

declare module "*?raw" {
  const text: string;
  export default text;
}
