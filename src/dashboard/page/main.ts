/** The page: takes the program's news, and draws once a frame while anything changes. */
import type { Desk, News } from "../protocol.ts";
import { drawChart } from "./chart.ts";
import { listen } from "./connection.ts";
import { showDesk, stop } from "./desk.ts";
import { byId, onChange, say } from "./dom.ts";
import { addressOf, Folder } from "./folder.ts";
import { Player } from "./player.ts";
import { Reel } from "./reel.ts";
import { trialView } from "./trial.ts";

let canCommand = false;
let link: "lost" | "catching-up" | "current" = "catching-up";
let desk: Desk | null = null;
let reel: Reel | null = null;
let folder: Folder | null = null;
let isDrawDue = false;

const player = new Player(redraw);
const drawTrial = trialView((atS) => player.seek(atS));
const drawFolder = onChange((folder: Folder, _size: number) => folder.draw());
const isLive = (): boolean => desk !== null && !reel?.report;

function take(news: News): void {
  switch (news.type) {
    case "hello":
      ({ canCommand } = news);
      [link, reel] = ["catching-up", null];
      say("problem", null);
      return drawChart(news.chart);
    case "caught-up":
      link = "current";
      return;
    case "desk":
      ({ desk } = news);
      return;
    case "head":
      reel = new Reel(news);
      return;
    case "folder":
      folder = new Folder(news.count);
      return say("name", news.path);
    case "listing":
      return folder!.add(news);
    case "problem":
      return say("problem", news.text);
    default:
      reel!.add(news);
  }
}

function linkText(): string | null {
  if (link !== "lost") return link === "current" ? null : desk ? "Catching up…" : "Reading…";
  const danger = desk ? `What you see is out of date${canCommand ? ", and Stop may not work" : ""}. ` : "";
  return `Connection lost. ${danger}Trying again. If the program was restarted, open the new address that it printed.`;
}

function draw(): void {
  isDrawDue = false;
  document.body.dataset.link = link;
  say("connection", linkText());
  const isReal = desk?.isReal ?? reel?.head.seed === null;
  say("rig", desk || reel ? `${isReal ? "Real" : "Simulated"} ${desk ? "rig" : "trial, recorded"}` : null);
  byId("rig").classList.toggle("real", isReal);
  byId("watching").hidden = !desk || canCommand;
  if (desk && canCommand) showDesk(desk, reel?.head ?? null, link === "current");
  byId("trial").hidden = !reel && !desk;
  byId("trial").classList.toggle("empty", !reel);
  byId("folder").hidden = !folder;
  player.advance();
  if (reel) drawTrial(reel, player.atS, isLive());
  if (folder) drawFolder(folder, folder.size);
}

function redraw(): void {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

// Ahead of whatever has the focus. A button is pressed as the key comes up, so that is caught too.
for (const type of ["keydown", "keyup"] as const) {
  addEventListener(type, (event) => {
    if (event.key !== " " && event.code !== "Space") return;
    event.preventDefault();
    if (type === "keyup") return;
    if (canCommand) stop();
    player.pause();
  }, { capture: true });
}

byId("span").onclick = redraw;
Object.assign(byId("back"), { href: addressOf(null), hidden: !new URLSearchParams(location.search).has("trial") });

listen({
  onNews: (batch) => {
    batch.forEach(take);
    if (reel) player.follow(reel, isLive(), link === "current");
    redraw();
  },
  onLost: () => {
    link = "lost";
    redraw();
  },
  hasRig: () => desk !== null,
});
