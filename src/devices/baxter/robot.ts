/**
 * One arm of a Baxter: what it last said, and the only way to command it. Ages are by arrival, not the robot's clock.
 */
import { Subscription } from "rxjs";
import { messageOf } from "../../errors.ts";
import { comesTrue, hostNowS } from "../live.ts";
import { type Publisher, type ReadTopic, type RosAddress, RosLink, type WrittenTopic } from "../ros/link.ts";
import { dot, minus, type Vector } from "./geometry.ts";
import { handAt, jointNames, jointOutOfRange, type Joints, type Limb, widestGapRad } from "./kinematics.ts";
import { Rivals } from "./rivals.ts";
import * as topics from "./topics.ts";

export interface BaxterSettings extends RosAddress {
  limb: Limb;
  /** The user's cap on the joints' speed. Without one, a pour takes what its path needs. */
  speedRatio?: number;
  /** The source is tied to the hand, so the gripper says nothing about it. */
  isStrapped: boolean;
}

const FIRST_NEWS_S = 4;
const STALE_JOINTS_S = 0.1;
const STALE_STATE_S = 0.5;
const COMMAND_TIMEOUT_S = 0.2;
/** The robot stands still for this long after contact. */
export const CONTACT_HOLD_S = 2;
/** What the robot boots with. A ratio outlasts the program that set it, and other programs expect this one. */
const BOOT_SPEED_RATIO = 0.3;
const USUAL_SPEED_RATIO = 0.5;
/** An arm whose shoulder is raised past this is folded inside the head's collision zone. */
const TUCKED_S1_RAD = -1.6;
/** With no gripper, the robot's endpoint is 25 mm from the hand. */
const FINGERS_M = { least: 0.05, most: 0.4 };
/** A returning arm trails its command by up to 35 degrees. */
const WIDEST_LEAD_RAD = 0.8;
/** An arm that rests on a stop reads a little past its limit. */
const LIMIT_SLACK_RAD = 0.05;

export const NO_GRIPPER = "the hand has no electric gripper. Fit one, or tie the source on and set strapped = true";

export class Baxter implements AsyncDisposable {
  readonly joints: number[] = new Array(7).fill(NaN);
  state!: topics.RobotState;
  gripper: topics.GripperState | null = null;
  endpoint: Vector | null = null;
  isCuffSqueezed = false;
  /** Either arm, as both are powered together. */
  isTucked = false;
  /** How often the arm's joints have been reported, and how far the robot's clock is ahead of this computer's. */
  reports = 0;
  clockOffsetS = 0;
  #gripperType: number | undefined;
  #contactAtS = -Infinity;
  #hasSetSpeed = false;
  readonly #rivals: Rivals;
  #avoided: string[] = [];
  readonly #jointsAtS: number[] = new Array(7).fill(-Infinity);
  #stateAtS = -Infinity;
  #refusal: string | null = null;
  #commands: Publisher<topics.JointCommand> | null = null;
  readonly #subscriptions = new Subscription();

  private constructor(readonly link: RosLink, readonly settings: BaxterSettings) {
    const { limb } = settings;
    const names = jointNames(limb);
    this.#rivals = new Rivals(link, limb);
    // Two nodes publish here, each with its own joints in its own order.
    this.#follow(topics.JOINT_STATES, ({ header: { stamp }, name, position }) => {
      for (const [i, joint] of names.entries()) {
        const angleRad = position[name.indexOf(joint)];
        if (Number.isFinite(angleRad)) [this.joints[i], this.#jointsAtS[i]] = [angleRad, hostNowS()];
      }
      if (!name.includes(names[6])) return;
      this.isTucked = ["left_s1", "right_s1"].some((joint) => position[name.indexOf(joint)] <= TUCKED_S1_RAD);
      this.reports++;
      this.clockOffsetS = stamp.sec + stamp.nsec / 1e9 - Date.now() / 1000;
    });
    this.#follow(topics.ROBOT_STATE, (state) => [this.state, this.#stateAtS] = [state, hostNowS()]);
    this.#follow(topics.gripperState(limb), (state) => this.gripper = state);
    this.#follow(topics.cuff(limb), ({ state }) => this.isCuffSqueezed = state === 1);
    this.#follow(topics.contact(limb), ({ collision_state }) => collision_state && (this.#contactAtS = hostNowS()));
    this.#follow(topics.gripperProperties(limb), ({ ui_type }) => this.#gripperType = ui_type);
    this.#follow(topics.avoidance(limb), ({ collision_object }) => this.#avoided = collision_object);
    this.#follow(topics.endpoint(limb), ({ pose: { position: { x, y, z } } }) => this.endpoint = [x, y, z]);
  }

  /** Resolves once the robot has been heard from. It publishes nothing. */
  static async connect(settings: BaxterSettings): Promise<Baxter> {
    const robot = new Baxter(await RosLink.open(settings), settings);
    await using unlessHeard = new AsyncDisposableStack();
    unlessHeard.use(robot);
    await comesTrue(FIRST_NEWS_S, () => robot.#refusal || (robot.state && robot.reports));
    if (robot.#refusal) throw new Error(robot.#refusal);
    if (!robot.reports) throw new Error(await robot.link.whySilent(topics.JOINT_STATES));
    if (!robot.state) throw new Error(await robot.link.whySilent(topics.ROBOT_STATE));
    unlessHeard.move();
    return robot;
  }

  #follow<Message>(topic: ReadTopic<Message>, next: (message: Message) => unknown): void {
    this.#subscriptions.add(
      this.link.subscribe(topic).subscribe({ next, error: (error) => this.#refusal ??= messageOf(error) }),
    );
  }

  /** Nothing else tells of a pulled cable or a frozen robot. */
  get isReporting(): boolean {
    return hostNowS() - Math.min(...this.#jointsAtS) <= STALE_JOINTS_S && hostNowS() - this.#stateAtS <= STALE_STATE_S;
  }

  /** It reports, and takes commands. */
  get isLinked(): boolean {
    return this.isReporting && Boolean(this.#commands?.isHeard());
  }

  /** Why the arm will not obey, with the cure. */
  get immobility(): string | null {
    const { enabled, stopped, estop_button } = this.state;
    if (estop_button === topics.ESTOP_PRESSED) {
      return "the e-stop is pressed. Release it, then run arm reset and arm enable";
    }
    if (stopped) return "the robot is stopped. Run arm reset, then arm enable";
    if (!enabled) return "the robot is disabled. Run arm enable";
    return this.isCuffSqueezed ? "the cuff is squeezed, which frees the arm. Let go of it" : null;
  }

  get isHeld(): boolean {
    return hostNowS() - this.#contactAtS < CONTACT_HOLD_S;
  }

  /** Why it must not pour, although it can still tilt back. */
  get hazard(): string | null {
    if (this.isHeld) return `the arm has hit something, and stands still for ${CONTACT_HOLD_S} s. Clear its way`;
    if (this.#avoided.length) return `the robot is steering clear of ${this.#avoided[0]}. Teach a pose further from it`;
    if (this.#rivals.active) return this.#busyWith(this.#rivals.active);
    return this.gripTrouble;
  }

  get gripTrouble(): string | null {
    if (this.settings.isStrapped) return null;
    if (this.gripper?.error === 1) return "the gripper reports an error. Run arm release, then arm grip";
    if (this.holdsSource) return null;
    return this.hasElectricGripper
      ? "the gripper holds nothing. Run arm grip, or set strapped = true if the source is tied to the hand"
      : NO_GRIPPER;
  }

  get holdsSource(): boolean {
    return this.settings.isStrapped || this.gripper?.gripping === 1;
  }

  get hasElectricGripper(): boolean {
    return this.gripper !== null && this.gripper.id !== topics.CUSTOM_GRIPPER_ID &&
      (this.#gripperType ?? topics.ELECTRIC_GRIPPER) === topics.ELECTRIC_GRIPPER;
  }

  /** From the hand to between the fingers that are fitted, if any are. The arm must be still. */
  get fingersM(): number | undefined {
    const hand = handAt(this.settings.limb, this.joints);
    const lengthM = this.endpoint ? dot(minus(this.endpoint, hand.position), hand.axes[2]) : 0;
    return lengthM >= FINGERS_M.least && lengthM <= FINGERS_M.most ? lengthM : undefined;
  }

  /** The gripper and the endpoint report less often than the joints. */
  async hearGripper(): Promise<void> {
    // A gripper's type comes by a topic of its own, which may connect after its state's.
    const knowsGripper = (): boolean => this.gripper !== null && this.#gripperType !== undefined;
    await comesTrue(2, () => this.endpoint && (this.settings.isStrapped || knowsGripper()));
  }

  #busyWith(rival: string): string {
    return `the ${this.settings.limb} arm is busy: ${rival} commands it too. ` +
      "Stop that program, or restart the robot if it is gone";
  }

  /** With `isUrgent`, a program that does not answer is taken for dead. */
  async checkNoRival(isUrgent = false): Promise<void> {
    const rival = await this.#rivals.find(isUrgent);
    if (rival) throw new Error(this.#busyWith(rival));
  }

  /** Advertises a topic, and waits for the robot to connect to it. */
  async publisher<Message>(topic: WrittenTopic<Message>): Promise<Publisher<Message>> {
    const publisher = await this.link.advertise(topic);
    if (await comesTrue(FIRST_NEWS_S, publisher.isHeard)) return publisher;
    throw new Error(
      `the robot does not connect back to ${this.link.node.hostname} for ${topic.name}. Allow inbound TCP in the ` +
        "firewall, and set host under [arm] to this computer's address on the robot's network",
    );
  }

  /** A `rescue` does not look for rivals, as a tilted source cannot wait. */
  async takeControl(need: "usual" | "urgent" | "rescue", neededRatio = 0): Promise<void> {
    const { limb, speedRatio = Math.min(1, Math.max(USUAL_SPEED_RATIO, 1.1 * neededRatio)) } = this.settings;
    if (speedRatio < neededRatio && need !== "rescue") {
      throw new Error(
        `speed_ratio is ${speedRatio}, and tilting back from this pose needs ${Math.ceil(100 * neededRatio) / 100}. ` +
          "Raise it, or teach another pose",
      );
    }
    const check = async (): Promise<unknown> => need === "rescue" || await this.checkNoRival(need === "urgent");
    // Before, so as not to disturb a pour; and after, in case two programs started together.
    await check();
    const [commands, timeout, ratio] = await Promise.all([
      this.publisher(topics.jointCommand(limb)),
      this.publisher(topics.commandTimeout(limb)),
      this.publisher(topics.speedRatio(limb)),
    ]);
    await check();
    timeout.publish({ data: COMMAND_TIMEOUT_S });
    ratio.publish({ data: speedRatio });
    this.#hasSetSpeed = true;
    this.#commands = commands;
  }

  /** It advertises anew, in case the link was cut off. A robot that is out of reach is not waited for. */
  async #restoreSpeed(): Promise<void> {
    const ratio = await this.link.advertise(topics.speedRatio(this.settings.limb)).catch(() => null);
    if (ratio && await comesTrue(0.5, ratio.isHeard)) ratio.publish({ data: BOOT_SPEED_RATIO });
  }

  /** The library would send anything, NaN included. */
  command(joints: Joints): void {
    const wild = jointOutOfRange(joints, LIMIT_SLACK_RAD);
    if (wild) throw new Error(`a command for joint ${wild} is out of range. Teach the pose again with calibrate`);
    if (!(widestGapRad(joints, this.joints) <= WIDEST_LEAD_RAD)) {
      throw new Error("the arm is far from where it should be. Check that nothing holds it");
    }
    this.#commands!.publish({ mode: topics.POSITION_MODE, command: joints, names: jointNames(this.settings.limb) });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#hasSetSpeed) await this.#restoreSpeed();
    this.#subscriptions.unsubscribe();
    this.#rivals[Symbol.dispose]();
    await this.link[Symbol.asyncDispose]();
  }
}
