// Each module finds its own elements by their data- attributes.
import "./chart.js";
import "./composer.js";
import "./copy.js";
import "./editor.js";
import "./filters.js";
import "./forms.js";
import "./links.js";
import "./live.js";
import "./preferences.js";
import "./results.js";
import "./upload.js";
import "./widgets.js";
import { enhance } from "./dom.js";

enhance(document.body);
document.documentElement.dataset.ready = "true";
