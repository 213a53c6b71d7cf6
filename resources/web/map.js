// The map: cells over land, with coasts and a graticule. Places are in the unit square, with y down.
"use strict";

/** Sizes a canvas to the screen's pixels, and gives its context in CSS pixels. */
function contextOf(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  return context;
}

/** A canvas with a pixel for each value. */
function coloured(values, width, { edges, colours }, canvas = document.createElement("canvas")) {
  const image = new ImageData(width, values.length / width);
  values.forEach((value, n) => {
    if (Number.isNaN(value)) return;
    let low = 0;
    for (let high = edges.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (value < edges[middle]) high = middle;
      else low = middle + 1;
    }
    image.data.set([colours[low] >> 16, (colours[low] >> 8) & 255, colours[low] & 255, 255], 4 * n);
  });
  Object.assign(canvas, { width, height: image.height }).getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

class MapView {
  /** `pick` is given the place of a click. */
  constructor(canvas, pick) {
    this.canvas = canvas;
    let dragged = 0;
    canvas.onpointerdown = (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!event.buttons || !this.base) return;
      dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
      const { width, height } = this.area();
      this.look(this.zoom, this.x - event.movementX / width, this.y - event.movementY / height);
    };
    canvas.onclick = (event) => this.base && dragged < 5 && pick(...this.placeOf(event));
    canvas.onwheel = (event) => {
      event.preventDefault();
      if (!this.base) return;
      const [x, y] = this.placeOf(event);
      const zoom = Math.min(Math.max(this.zoom * 1.002 ** -event.deltaY, 1), 60);
      this.look(zoom, x + ((this.x - x) * this.zoom) / zoom, y + ((this.y - y) * this.zoom) / zoom);
    };
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  async setBase(base, aspect) {
    const land = Object.assign(new Image(), { src: `data:image/png;base64,${base.land}` });
    await land.decode();
    Object.assign(this, { base, land, aspect, cells: null, mark: null });
    this.canvas.style.aspectRatio = 1 / aspect;
    this.canvas.style.maxWidth = `${72 / aspect}vh`;
    this.canvas.style.margin = "auto";
    this.look(1, 0.5, 0.5);
  }

  look(zoom, x, y) {
    const held = (middle) => Math.min(Math.max(middle, 0.5 / zoom), 1 - 0.5 / zoom);
    Object.assign(this, { zoom, x: held(x), y: held(y) });
    this.draw();
  }

  /** Where the unit square lies on the canvas. */
  area() {
    const { clientWidth, clientHeight } = this.canvas;
    const [width, height] = [clientWidth * this.zoom, clientHeight * this.zoom];
    return { left: clientWidth / 2 - this.x * width, top: clientHeight / 2 - this.y * height, width, height };
  }

  placeOf(event) {
    const { left, top, width, height } = this.area();
    return [(event.offsetX - left) / width, (event.offsetY - top) / height];
  }

  draw() {
    if (!this.base) return;
    const context = contextOf(this.canvas);
    const { left, top, width, height } = this.area();
    const pointsOf = (line) =>
      Array.from({ length: line.length / 2 }, (_, n) => [left + line[2 * n] * width, top + line[2 * n + 1] * height]);
    const stroke = (lines, colour) => {
      context.beginPath();
      for (const line of lines) pointsOf(line).forEach((point, n) => context[n ? "lineTo" : "moveTo"](...point));
      context.strokeStyle = colour;
      context.stroke();
    };
    context.drawImage(this.land, left, top, width, height);
    context.imageSmoothingEnabled = false;
    if (this.cells) context.drawImage(this.cells, left, top, width, height);
    context.lineWidth = 0.7;
    stroke(this.base.graticule.flatMap(({ lines }) => lines), "#70707070");
    stroke(this.base.coasts, "#3a424a");
    context.lineWidth = 3;
    context.strokeStyle = "#ffffffc0";
    for (const { label, isMeridian, lines } of this.base.graticule) this.label(context, label, isMeridian, lines.flatMap(pointsOf));
    if (!this.mark) return;
    context.beginPath();
    context.arc(...pointsOf(this.mark)[0], 6, 0, 2 * Math.PI);
    context.stroke();
    Object.assign(context, { lineWidth: 1.5, strokeStyle: "black" }).stroke();
  }

  /** Where its line comes nearest to the bottom or to the left. */
  label(context, text, isMeridian, points) {
    const { clientWidth, clientHeight } = this.canvas;
    const seen = points.filter(([x, y]) => x >= 0 && x <= clientWidth && y >= 0 && y <= clientHeight);
    if (!seen.length) return;
    const [x, y] = seen.reduce((a, b) => ((isMeridian ? b[1] > a[1] : b[0] < a[0]) ? b : a));
    if (isMeridian ? x < 50 || x > clientWidth - 25 : y < 10 || y > clientHeight - 24) return;
    context.textAlign = isMeridian ? "center" : "left";
    for (const write of ["strokeText", "fillText"]) context[write](text, isMeridian ? x : x + 4, isMeridian ? y - 5 : y + 4);
  }
}
