// Paper does not scroll. Told each piece's width, the style shrinks any that would be cut off.

addEventListener("beforeprint", () => {
  const pieces = [...document.querySelectorAll(".piece")];
  const ems = pieces.map((piece) => piece.offsetWidth / parseFloat(getComputedStyle(piece).fontSize));
  pieces.forEach((piece, i) => piece.style.setProperty("--ems", ems[i]));
});
