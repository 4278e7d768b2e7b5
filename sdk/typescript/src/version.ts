// The other versions of a CRD, and conversion to and from the one that is stored.

import { readObject, type Custom, type CustomResource } from "./crd.js";
import { copy, isMap, stringifyJson, type Loose } from "./json.js";
import type { ApiObject } from "./kind.js";

/** The fields of a status that the host keeps, which are the same in every version. */
const HOSTS_STATUS = ["conditions", "observedGeneration"];

type Converted<T extends Custom<unknown>> = Pick<T, "metadata" | "spec"> & { status?: T["status"] };

/**
 * Each function gives the spec, the status, the labels and the annotations. The rest of the metadata and the
 * conditions carry over by themselves. Keep in an annotation what one version has no field for, or it is lost
 * when a client of that version writes the object back.
 */
interface Version<Stored extends Custom<unknown>, Other extends Custom<unknown>> {
  toStored(object: Other): Converted<Stored>;
  fromStored(object: Stored): Converted<Other>;
  /** A warning for each client that uses the version. */
  deprecated?: string;
  /** False stops serving it. Objects that were stored in it are still converted. */
  served?: boolean;
}

/**
 * `stored` with one more version, to list in the plugin's `crds`. The host converts with this plugin, and any
 * two versions meet through the stored one.
 */
export function withVersion<Stored extends Custom<unknown>, Other extends Custom<unknown>>(
  stored: CustomResource<Stored>,
  other: CustomResource<Other>,
  { toStored, fromStored, deprecated, served = true }: NoInfer<Version<Stored, Other>>,
): CustomResource<Stored> {
  const warning = deprecated && { deprecated: true, deprecationWarning: deprecated };
  const versions = [
    ...stored.crd.spec.versions,
    { ...other.crd.spec.versions[0], served, storage: false, ...warning },
  ];
  const conversion = {
    apiVersion: other.apiVersion,
    toStored: (body: ApiObject) => converted(body, other, stored, toStored),
    fromStored: (body: ApiObject) => converted(body, stored, other, fromStored),
  };
  return {
    ...stored,
    crd: { ...stored.crd, spec: { ...stored.crd.spec, versions, conversion: { strategy: "Webhook" } } },
    conversions: [...(stored.conversions ?? []), conversion],
  };
}

function converted(
  body: ApiObject,
  from: CustomResource,
  to: CustomResource,
  convert: (object: Loose) => unknown,
): ApiObject {
  const result = convert(readObject(from, stringifyJson(body)));
  if (!isMap(result) || !isMap(result.metadata) || !isMap(result.spec)) {
    throw new TypeError(
      `a conversion to ${to.apiVersion} must return an object with its metadata and its spec`,
    );
  }
  const orNone = (map?: object) => (map && Object.keys(map).length > 0 ? map : undefined);
  const { labels, annotations } = result.metadata;
  const kept = Object.fromEntries(HOSTS_STATUS.map((key) => [key, body.status?.[key]]));
  const status = copy({ ...result.status, ...kept });
  return copy<Loose>({
    apiVersion: to.apiVersion,
    kind: to.kind,
    metadata: { ...body.metadata, labels: orNone(labels), annotations: orNone(annotations) },
    spec: result.spec,
    status: body.status ? status : orNone(status),
  });
}
