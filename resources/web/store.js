// Loads the files of data/. They are scripts, so that the page also works from a plain folder.
"use strict";

const store = (() => {
  const waiting = new Map();
  const recent = new Map();
  window.fluxscopeData = (name, content) => waiting.get(name)(content);

  function load(name) {
    return new Promise((resolve, reject) => {
      const script = document.createElement("script");
      waiting.set(name, resolve);
      script.src = `data/${name}.js`;
      script.onload = () => script.remove();
      script.onerror = () => reject(new Error(`data/${name}.js could not be loaded.`));
      document.head.append(script);
    });
  }

  /** From base64, zlib and byte planes to floats. */
  async function unpack(text) {
    const packed = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    const planes = new Uint8Array(await new Response(stream).arrayBuffer());
    const count = planes.length / 4;
    const bytes = new Uint8Array(planes.length);
    for (let n = 0; n < bytes.length; n++) bytes[n] = planes[(n % 4) * count + (n >> 2)];
    return new Float32Array(bytes.buffer);
  }

  function floats(name) {
    if (!recent.has(name)) {
      if (recent.size > 60) recent.delete(recent.keys().next().value);
      const loading = load(name).then(unpack);
      loading.catch(() => recent.delete(name));
      recent.set(name, loading);
    }
    return recent.get(name);
  }

  return { load, unpack, floats };
})();
