// Runs a CompositeController's hooks, written in plain JavaScript, as a plugin.

import { ConfigMap } from "homeostat-sdk/kinds";
import { metacontroller } from "homeostat-sdk/metacontroller";
import { parseAllDocuments } from "yaml";

import text from "../controller.yaml?raw";
import * as hooks from "./hooks.js";

const documents = parseAllDocuments(text).map((document) => document.toJS());

export default metacontroller(documents, { version: "1.0.0", reads: [ConfigMap], ...hooks });
