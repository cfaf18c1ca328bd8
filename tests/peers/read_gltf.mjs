// Print each node of a .glb file as three.js holds it: `node read_gltf.mjs FILE`.
import { readFileSync } from "node:fs";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const bytes = new Uint8Array(readFileSync(process.argv[2]));
const { scene } = await new GLTFLoader().parseAsync(bytes.buffer, "");
const nodes = {};
scene.traverse((node) => {
  nodes[node.name] = {
    angles: node.rotation.toArray().slice(0, 3),
    quaternion: node.quaternion.toArray(),
    position: node.position.toArray(),
  };
});
console.log(JSON.stringify(nodes));
