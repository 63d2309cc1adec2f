// A track's button plays the recording from where that track starts.
document.getElementById("tracks").onclick = ({ target }) => {
  if (!target.dataset.start) return;
  Object.assign(document.getElementById("recording"), { currentTime: Number(target.dataset.start) }).play();
};
