// The browser glue. It reports what the user does and shows what the server replies, and does no mathematics.
// Dash imports this module once the layout is drawn.
import "./copying.js";
import "./frames.js";
import "./galleries.js";
import "./hand.js";
import "./lessons.js";
import "./pointer.js";
import "./saving.js";
import "./screen.js";
import "./settling.js";
import "./theme.js";
import "./units.js";
import "./uploads.js";
import { openAddress } from "./address.js";

openAddress();
