// What every page does.
import "./controls.js";
import "./forms.js";
import "./jump.js";
import "./live.js";
import "./times.js";
