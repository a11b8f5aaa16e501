// Remembers the language that a visitor chose, which the server reads on their next visit.
document.addEventListener("click", (event) => {
  const language = event.target.closest?.("[data-language]")?.dataset.language;
  if (language) document.cookie = `seqgpt_language=${language}; path=/; max-age=31536000; samesite=lax`;
});
