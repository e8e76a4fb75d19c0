import { Account } from "./account.js";
import { Catalog } from "./catalog.js";
import { call } from "./gateway.js";
import { Poller } from "./poller.js";
import { Problems } from "./problems.js";
import { Queries } from "./queries.js";
import { Workbench } from "./workbench.js";

const STATUS_MILLIS = 1000;
const CATALOG_MILLIS = 3000;

const account = new Account(leave);
const workbench = new Workbench(refresh);
const catalog = new Catalog((sql) => workbench.addAndRun(sql));
const queries = new Queries(refresh);
const problems = new Problems();
const pollers = [
  poll("status", STATUS_MILLIS, (status) => {
    account.connected(status);
    catalog.setStreams(status.streams);
    queries.show(status);
    problems.show(status.problems);
  }),
  poll("catalog", CATALOG_MILLIS, ({ objects }) => catalog.setObjects(objects)),
];

addEventListener("pagehide", () => workbench.stop());

function poll(name, millis, show) {
  return new Poller(
    () =>
      call(name)
        .then(show)
        .catch((error) => account.lost(error)),
    millis,
  );
}

function refresh() {
  for (const poller of pollers) poller.now();
}

function leave(isChoice) {
  for (const poller of pollers) poller.stop();
  if (isChoice) workbench.forget();
  return workbench.stop();
}
