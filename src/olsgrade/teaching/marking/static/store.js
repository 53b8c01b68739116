// Where the changes go: to the results folder, or into this browser until a packet's file is saved.

import { data, isPacket } from "state.js";
import { ServerStore } from "server.js";
import { PacketStore } from "packet.js";

export const store = isPacket ? new PacketStore(data) : new ServerStore(data);
