// The library comes with a visitor's first drawing and stays in the window for all later ones.
const LOADED = "whyboard-network-loaded";

export default function ({ data, parentElement, setTriggerValue }) {
  if (data.library && !window.WhyboardNetwork) {
    const script = Object.assign(document.createElement("script"), { textContent: data.library });
    document.head.appendChild(script).remove();
    window.dispatchEvent(new Event(LOADED));
  }
  const show = () => {
    parentElement.stopWaiting?.();
    parentElement.graph ??= new window.WhyboardNetwork(parentElement);
    parentElement.graph.show(data.drawing, data.clicks, (click) => setTriggerValue("click", click));
  };
  parentElement.stopWaiting?.();
  if (window.WhyboardNetwork) {
    show();
  } else {
    // The drawing that carried it may be on its way, or may have been lost to a rerun.
    const timer = setTimeout(() => setTriggerValue("missing", true), 1000);
    window.addEventListener(LOADED, show);
    parentElement.stopWaiting = () => {
      clearTimeout(timer);
      window.removeEventListener(LOADED, show);
    };
  }
  return () => {
    parentElement.stopWaiting?.();
    parentElement.graph?.destroy();
    delete parentElement.graph;
  };
}
