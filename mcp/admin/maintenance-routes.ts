import type { JsonObject } from "../../drivers/core/outcome.js";
import type { HttpRequest } from "../transport/http-conversation.js";
import { queryValue, type AdminRoutes } from "./admin.js";
import type { Maintenance } from "./maintenance.js";

/** What is under `/admin/device`. docs/reference/updates.md lists the routes. */
export class MaintenanceRoutes implements AdminRoutes {
  constructor(private readonly maintenance: Maintenance) {}

  serve(request: HttpRequest, rest: string): JsonObject | string | undefined {
    const { maintenance } = this;
    const { method, body, grant } = request;
    const value = (name: string): string => queryValue(request, name) ?? "";
    switch (`${method} ${rest}`) {
      case "GET ":
        return maintenance.report();
      case "GET profile":
        return maintenance.profileText;
      case "PUT profile":
        maintenance.beginProfile();
        maintenance.appendProfile(body.bytes);
        return { id: maintenance.applyProfile(grant!.name) };
      case "PUT image":
        return maintenance
          .beginUpdate(body.bytes, Number(value("size")), value("hash"), grant!.name)
          .report();
      case "PATCH image":
        maintenance.update.write(Number(value("at")), body.bytes);
        return maintenance.update.report();
      case "GET image":
        return maintenance.update.report();
      case "DELETE image":
        maintenance.update.fail("it was cancelled");
        return maintenance.update.report();
      case "POST profile/keep":
      case "POST image/keep":
        maintenance.keep(rest === "image/keep" ? "image" : "profile", value("id"));
        return maintenance.report();
      default:
        return undefined;
    }
  }
}
