// Modules that exist only in the engine, or among the build's own tools.

declare module "homeostat:*";
declare module "wasi:*";
declare module "*/project.js";
declare module "@bytecodealliance/jco";
