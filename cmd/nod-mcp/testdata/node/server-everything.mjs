// Serves server-everything on 127.0.0.1:PORT. On its own, it would listen on every interface.
import { Server } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const { listen } = Server.prototype;
Server.prototype.listen = function (port, callback) {
  return listen.call(this, port, "127.0.0.1", callback);
};

const packageDirectory = join(process.env.NOD_TEST_NODE_MODULES, "@modelcontextprotocol/server-everything");
await import(pathToFileURL(join(packageDirectory, "dist/transports/streamableHttp.js")));
