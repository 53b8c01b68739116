// Starts the page. A module imports only from those before it: dom, points, journal, state, server, packet, store,
// actions, dialogs, panels, view, keys.

import { store } from "store.js";
import { draw, drawStatus } from "view.js";
import "keys.js";

store.start({ draw, drawStatus });
