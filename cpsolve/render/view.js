// Which part of a board is on the screen. A *pixel* is a CSS pixel; a *place* is in cells.

const LARGEST_CELL = 96; // Pixels.
const READABLE_CELL = 20; // It shows labels, and still much of the way ahead.
const FREE_SHARE = 0.2; // Of the view's width and height: how far a followed disc roams unpanned.

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

class View {
  /** `size` is the board's, and `margin` the cells shown round it. `version` counts changes. */
  constructor(canvas, size, margin) {
    Object.assign(this, { canvas, size, margin, version: 0 });
    this.showAll();
  }

  showAll() {
    this.zoom = 1;
    this.centre = this.size.map((side) => side / 2);
    this.settle();
  }

  /** Bring the zoom and the centre within their limits, and work out the rest. */
  settle() {
    const { canvas, size, margin } = this;
    this.room = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(side, 1));
    const fit = Math.min(LARGEST_CELL, ...this.room.map((side, i) => side / (size[i] + 2 * margin)));
    this.zoom = clamp(this.zoom, 1, LARGEST_CELL / fit);
    const exact = fit * this.zoom * devicePixelRatio;
    this.scale = exact < 8 ? exact : Math.floor(exact); // Whole device pixels keep lines sharp.
    this.cell = this.scale / devicePixelRatio;
    // From a zoom of 1.5 any place can be the centre. Below that it glides back to the middle.
    const freedom = Math.min(0.5, this.zoom - 1);
    this.centre = this.centre.map((at, i) => {
      return clamp(at, size[i] * (0.5 - freedom), size[i] * (0.5 + freedom));
    });
    this.device = this.room.map((side) => Math.ceil(side * devicePixelRatio));
    this.origin = this.device.map((side, i) => Math.round(side / 2 - this.centre[i] * this.scale));
    this.version++;
  }

  placeAt(pixel) {
    return pixel.map((at, i) => this.centre[i] + (at - this.room[i] / 2) / this.cell);
  }

  pixelOf(place) {
    return place.map((at, i) => this.room[i] / 2 + (at - this.centre[i]) * this.cell);
  }

  pan(pixels) {
    this.centre = this.centre.map((at, i) => at - pixels[i] / this.cell);
    this.settle();
  }

  /** What is at this pixel stays there. */
  zoomAbout(pixel, factor) {
    const place = this.placeAt(pixel);
    this.zoom *= factor;
    this.settle();
    this.pan(this.pixelOf(place).map((at, i) => pixel[i] - at));
  }

  /** Centre a place, near enough to read its label. A board that is readable whole stays so. */
  goTo(place) {
    if (this.cell < READABLE_CELL) {
      this.zoom = Math.max(1.5, (this.zoom * (READABLE_CELL + 1)) / this.cell);
    }
    this.centre = place;
    this.settle();
  }

  /** Pan as little as keeps a place near the middle, so that what lies ahead of it shows. */
  keepInView(place) {
    const shift = this.pixelOf(place).map((at, i) => {
      const border = (this.room[i] * (1 - FREE_SHARE)) / 2;
      return clamp(at, border, this.room[i] - border) - at;
    });
    if (this.zoom > 1 && shift.some(Boolean)) this.pan(shift);
  }

  shows(place) {
    return this.pixelOf(place).every((at, i) => -this.cell < at && at < this.room[i] + this.cell);
  }
}
