// Paints a Drawing's payload with vis-network, on the page and in the report.
// Users' text goes only to the canvas and to textContent.
(() => {
  const { Network, DataSet } = globalThis.vis;

  const STYLE = `
    .whyboard-graph { position: relative; display: flex; flex-direction: column; overflow: hidden;
      box-sizing: border-box; width: 100%; border: 1px solid rgba(138, 148, 160, .3);
      border-radius: .5rem; color: var(--st-text-color, inherit); transition: color 1ms; }
    .whyboard-graph .stage { flex: 1; min-height: 0; overflow: hidden; }
    .whyboard-graph .stage * { outline: none; touch-action: pan-y !important; }
    .whyboard-graph .legend { display: flex; flex-wrap: wrap; gap: 0 14px; padding: 2px 10px 6px;
      font-size: 12.5px; line-height: 18px; }
    .whyboard-graph .legend:empty { display: none; }
    .whyboard-graph .legend span { max-width: 100%; overflow: hidden; text-overflow: ellipsis; }
    .whyboard-graph .legend i { display: inline-block; margin-right: 5px; vertical-align: middle; }
    .whyboard-graph i.node { width: 10px; height: 10px; border-radius: 50%; background: var(--c); }
    .whyboard-graph i.edge { width: 18px; border-top: 4px solid var(--c); }
    .whyboard-graph i.dashed { width: 18px; border-top: 2px dashed var(--c); }
    .whyboard-graph i.halo { width: 20px; height: 11px; border-radius: 6px; background: var(--c);
      opacity: .4; }
    .whyboard-graph .note { opacity: .7; }
    .whyboard-graph .tools { position: absolute; top: 6px; right: 6px; display: flex; gap: 3px;
      opacity: 0; transition: opacity .15s; }
    .whyboard-graph:hover .tools, .whyboard-graph .tools:focus-within { opacity: 1; }
    @media (hover: none) { .whyboard-graph .tools { opacity: 1; } }
    .whyboard-graph .tools button, .whyboard-graph .tip { color: inherit; font: inherit;
      font-size: 12.5px; background: var(--paper); border: 1px solid rgba(138, 148, 160, .5);
      border-radius: 6px; }
    .whyboard-graph .tools button { min-width: 26px; height: 26px; padding: 0 6px; cursor: pointer; }
    .whyboard-graph .tip { position: absolute; width: max-content; max-width: min(300px, 90%);
      padding: 4px 8px; line-height: 1.35; white-space: pre-line; overflow-wrap: anywhere;
      pointer-events: none; }`;

  const add = (parent, tag, className = "", text = "") =>
    parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));

  const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const parsed = new Map();
  function channels(colour) {
    if (!parsed.has(colour)) {
      pixel.clearRect(0, 0, 1, 1);
      pixel.fillStyle = colour;
      pixel.fillRect(0, 0, 1, 1);
      parsed.set(colour, [...pixel.getImageData(0, 0, 1, 1).data]);
    }
    return parsed.get(colour);
  }

  function paperBehind(element) {
    for (; element; element = element.parentElement) {
      const colour = getComputedStyle(element).backgroundColor;
      if (channels(colour)[3] > 250) return colour;
    }
    return "#ffffff";
  }

  function stroke(context, from, to, colour, width, dashes = []) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width, lineCap: "round" });
    context.setLineDash(dashes);
    context.beginPath();
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
    context.stroke();
  }

  globalThis.WhyboardNetwork = class {
    constructor(parent) {
      this.root = add(parent, "div", "whyboard-graph");
      this.root.view = this;
      this.stage = add(this.root, "div", "stage");
      this.legend = add(this.root, "div", "legend");
      this.tip = Object.assign(add(this.root, "div", "tip"), { hidden: true });
      this.stage.setAttribute("role", "img");
      this.nodes = new DataSet();
      this.edges = new DataSet();
      this.clicks = [];
      this.network = new Network(this.stage, { nodes: this.nodes, edges: this.edges }, {
        autoResize: false,
        physics: false,
        layout: { improvedLayout: false, randomSeed: 0 },
        nodes: { chosen: false },
        edges: { chosen: false, arrowStrikethrough: false },
        // The wheel is left to scroll the page.
        interaction: { zoomView: false, selectConnectedEdges: false },
      });
      this.addTools();
      this.listen();
    }

    addTools() {
      const tools = add(this.root, "div", "tools");
      for (const [text, title, action] of [
        ["+", "Zoom in (Ctrl + wheel)", () => this.zoom(1.35)],
        ["−", "Zoom out", () => this.zoom(1 / 1.35)],
        ["Fit", "Show the whole graph", () => this.fit()],
      ]) {
        Object.assign(add(tools, "button", "", text), { type: "button", title, onclick: action });
      }
    }

    listen() {
      this.network.on("beforeDrawing", (context) => this.underlay(context));
      this.network.on("dragStart", () => this.hover(null));
      this.network.on("dragEnd", () => (this.moved = true));
      this.network.on("click", ({ pointer }) => {
        const hit = this.at(pointer.DOM);
        if (hit && this.clicks.includes(hit.kind)) this.onClick({ ...hit, scene: this.data.scene });
      });
      const point = (event) => ({ x: event.offsetX, y: event.offsetY });
      this.stage.onmousemove = (event) => event.buttons || this.hover(point(event));
      this.stage.onmouseleave = () => this.hover(null);
      this.stage.addEventListener("wheel", (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15);
      }, { passive: false });
      // The text colour has a transition only so that a change of theme is heard here.
      this.root.ontransitionend = (event) => event.target === this.root && this.paint();
      this.observer = new ResizeObserver(() => this.resize());
      this.observer.observe(this.stage);
    }

    // `clicks` lists the kinds, "node" and "edge", whose clicks go to `onClick`.
    show(data, clicks = [], onClick = null) {
      const fresh = data.scene !== this.data?.scene;
      Object.assign(this, { data, clicks, onClick });
      this.root.style.height = `${data.height}px`;
      const summary = `A graph of ${data.nodes.length} nodes and ${data.edges.length} edges`;
      this.stage.setAttribute("aria-label", summary);
      this.legend.replaceChildren();
      for (const { label, colour, mark } of data.legend) {
        const entry = add(this.legend, "span");
        add(entry, "i", mark).style.setProperty("--c", colour);
        entry.append(label);
      }
      if (data.note) add(this.legend, "span", "note", data.note);
      this.hover(null);
      if (fresh) {
        this.edges.clear();
        this.nodes.clear();
        this.nodes.add(data.nodes.map(({ id, x, y }) => ({ id, x, y })));
        this.moved = false;
      }
      this.paint();
      if (fresh) this.resize();
    }

    // Mixed with the background rather than transparent, so edges do not show through nodes.
    mix(colour, share) {
      const [front, back] = [channels(colour), channels(this.paper)];
      return `rgb(${[0, 1, 2].map((i) => Math.round(front[i] * share + back[i] * (1 - share)))})`;
    }

    paint() {
      if (!this.data) return;
      const { color: ink, fontFamily: face } = getComputedStyle(this.root);
      this.paper = paperBehind(this.root);
      this.root.style.setProperty("--paper", this.paper);
      this.nodes.update(this.data.nodes.map(({ id, label, shape, look }) => {
        const inside = shape === "circle" || shape === "box";
        const fill = inside || look.dashed ? 0.2 * look.opacity : look.opacity;
        const round = shape === "circle";
        return {
          id, shape, size: look.size, label: label || " ",
          borderWidth: inside || look.dashed ? 1.6 : 1,
          color: { background: this.mix(look.colour, fill), border: this.mix(look.colour, look.opacity) },
          shapeProperties: { borderDashes: look.dashed && [5, 4], borderRadius: 7 },
          margin: round ? 1 : { top: 8, bottom: 8, left: 10, right: 10 },
          widthConstraint: round && { minimum: 2 * look.size - 2 },
          font: {
            face, size: round ? Math.min(16, look.size * (label.length > 2 ? 0.9 : 1.15)) : 14,
            color: this.mix(ink, Math.min(1, look.opacity + 0.2)),
            strokeWidth: inside ? 0 : 3, strokeColor: this.paper,
          },
        };
      }));
      this.edges.update(this.data.edges.map(({ id, from, to, label, arrows, look }) => {
        const head = (enabled) => ({ enabled, scaleFactor: 0.6 });
        const curve = look.bend > 0 ? "curvedCW" : "curvedCCW";
        return {
          id, from, to, width: look.width, label: label || " ",
          color: { color: look.colour, opacity: look.opacity, inherit: false },
          dashes: look.dashed && [4, 4 + look.width],
          arrows: { to: head(arrows !== ""), from: head(arrows === "both") },
          smooth: look.bend !== 0 && { enabled: true, type: curve, roundness: Math.abs(look.bend) },
          selfReference: { size: 10 },
          font: { face, size: 12, color: this.mix(ink, 0.85), strokeWidth: 4, strokeColor: this.paper },
        };
      }));
    }

    // What vis-network has no option for: halos, and the further strokes of a bond.
    underlay(context) {
      if (!this.data) return;
      const places = this.network.getPositions();
      context.save();
      for (const { id, from, to, look } of this.data.edges) {
        const hovered = this.hovered?.kind === "edge" && this.hovered.index === id;
        const halo = hovered ? look.colour : look.halo;
        if (halo && !look.bend && places[from]) {
          stroke(context, places[from], places[to], this.mix(halo, 0.38), look.order > 1 ? 19 : 15);
        }
      }
      for (const { id, look } of this.data.nodes) {
        const hovered = this.hovered?.kind === "node" && this.hovered.index === id;
        const halo = look.halo ?? (hovered && look.colour);
        if (!halo || !places[id]) continue;
        const { width = 0, height = 0 } = this.network.body.nodes[id].shape;
        const boxed = this.data.nodes[id].shape === "box";
        const [wide, high] = boxed ? [width + 10, height + 10] : Array(2).fill(2 * look.size + 14);
        context.fillStyle = this.mix(halo, 0.45);
        context.beginPath();
        context.roundRect(places[id].x - wide / 2, places[id].y - high / 2, wide, high, boxed ? 11 : wide);
        context.fill();
      }
      for (const { from, to, look } of this.data.edges) {
        if (look.order === 1 || from === to || !places[from]) continue;
        const [a, b] = [places[from], places[to]];
        const [dx, dy] = [b.x - a.x, b.y - a.y];
        context.globalAlpha = look.opacity;
        for (const side of look.order === 3 ? [1, -1] : [look.side]) {
          const shift = (side * (4 + look.width / 2)) / (Math.hypot(dx, dy) || 1);
          const along = (t) => ({ x: a.x + t * dx - shift * dy, y: a.y + t * dy + shift * dx });
          const dashes = look.order === 1.5 || look.dashed ? [2, 4] : [];
          stroke(context, along(0.15), along(0.85), look.colour, Math.min(look.width, 2), dashes);
        }
      }
      context.restore();
    }

    at(point) {
      for (const [kind, index] of [
        ["node", this.network.getNodeAt(point)],
        ["edge", this.network.getEdgeAt(point)],
      ]) {
        if (index !== undefined) return { kind, index };
      }
      return null;
    }

    hover(point) {
      const hit = point && this.at(point);
      const text = hit && this.data[`${hit.kind}s`][hit.index].look.tooltip;
      this.tip.hidden = !text;
      if (text) {
        this.tip.textContent = text;
        const place = (at, size, room) => Math.max(2, at + size + 18 > room ? at - size - 10 : at + 14);
        this.tip.style.left = `${place(point.x, this.tip.offsetWidth, this.root.clientWidth)}px`;
        this.tip.style.top = `${place(point.y, this.tip.offsetHeight, this.root.clientHeight)}px`;
      }
      const hovered = hit && this.clicks.includes(hit.kind) ? hit : null;
      this.stage.style.cursor = hovered ? "pointer" : "";
      const changed = JSON.stringify(hovered) !== JSON.stringify(this.hovered ?? null);
      this.hovered = hovered;
      if (changed) this.network.redraw();
    }

    zoom(factor) {
      this.moved = true;
      this.network.moveTo({ scale: this.network.getScale() * factor });
    }

    resize() {
      const { clientWidth: width, clientHeight: height } = this.stage;
      if (!width || !height) return;
      this.network.setSize(`${width}px`, `${height}px`);
      this.network.redraw();
      if (!this.moved) this.fit();
    }

    fit() {
      this.moved = false;
      const boxes = this.nodes.getIds().map((id) => this.network.getBoundingBox(id));
      if (!boxes.length) return;
      const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
      const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
      const { clientWidth: width, clientHeight: height } = this.stage;
      this.network.moveTo({
        position: { x: (left + right) / 2, y: (top + bottom) / 2 },
        scale: Math.max(0.01, Math.min(1.25, (width - 28) / (right - left), (height - 28) / (bottom - top))),
      });
    }

    destroy() {
      this.observer.disconnect();
      this.network.destroy();
      this.root.remove();
    }
  };

  add(document.head, "style", "", STYLE);
})();
