import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Subject } from "rxjs";
import { openInference } from "../src/devices/inference.ts";
import { SHIPPED_MODELS_DIR } from "../src/paths.ts";
import { CONTENTS } from "../src/physics/contents.ts";
import { inRealTime, scratch, until } from "./peers/process.ts";
import { phoneCamera, phoneMicrophone, PULSE, pulsePeer, repeatedly } from "./peers/sensors.ts";
import { atKeyboard } from "./peers/user.ts";
import { assertNear, assertRefused } from "./support/checks.ts";
import { inScratch, psnn, ROOT } from "./support/cli.ts";
import { FFMPEG, ffmpeg, testWith } from "./support/peers.ts";
import { pourSound, writeSound } from "./support/sounds.ts";

const NEWEST = Deno.env.get("NEWEST_FFMPEG") ?? "";
const VERSIONS = [
  ["the system's", FFMPEG, {}],
  ["the newest", { NEWEST_FFMPEG: existsSync(NEWEST) }, { FFMPEG_PATH: NEWEST }],
];

/** Plays 400 Hz at the pace of the wall clock, on as many channels as there are amplitudes. */
function humming(play, ...amplitudes) {
  const fromMs = performance.now();
  let sent = 0;
  return repeatedly(20, () => {
    const length = Math.round(16 * (performance.now() - fromMs)) - sent;
    const wave = Array.from({ length }, () => Math.sin(Math.PI * sent++ / 20));
    play(Float32Array.from(wave.flatMap((sample) => amplitudes.map((amplitude) => amplitude * sample))));
  });
}

async function doctor(rig, env) {
  const { lines, code } = await psnn(["doctor", "--rig", rig, "--json"], { env });
  assert.equal(code, lines().every(({ ok }) => ok) ? 0 : 1);
  return lines();
}

for (const [version, needs, env] of VERSIONS) {
  testWith(
    { ...needs, ...FFMPEG, ...PULSE },
    `${version} ffmpeg reads a 44.1 kHz microphone, and a phone's camera and microphone`,
    inRealTime(async () => {
      await using place = await scratch();
      await using pulse = await pulsePeer("rate=44100 channels=2");
      await using phone = phoneCamera({ width: 640, height: 360 });
      using _sound = humming(pulse.play, 0.1);
      using _pictures = repeatedly(140, () => phone.send(new Uint8Array(640 * 360).fill(120)));
      const rig = place.rig(`microphone.input = "pulse:mic.monitor"\ncamera.input = "${phone.url}"`);
      const [microphone, camera] = await doctor(rig, { ...env, ...pulse.env });
      assert.deepEqual([microphone.ok, camera.ok, camera.width, camera.height], [true, true, 639, 360]);
      assertNear(microphone.level_db, -23, 2);
      assertNear(camera.brightness, 120, 3);

      await using phoneSound = phoneMicrophone();
      using _call = humming(phoneSound.send, 0.1);
      const [streamed] = await doctor(place.rig(`microphone.input = "${phoneSound.url}"`), env);
      assert.ok(streamed.ok, streamed.detail);
      assertNear(streamed.level_db, -23, 2);
    }),
  );

  testWith(
    { ...needs, ...FFMPEG },
    `${version} ffmpeg reads the third channel of an ALSA device of four`,
    () =>
      inScratch(async (dir) => {
        await Deno.writeFile(
          `${dir}/in`,
          new Uint8Array(Int16Array.from({ length: 4 * 48_000 }, (_, i) => 1024 * (1 + i % 4)).buffer),
        );
        const card = `{ type file; slave.pcm { type null }; file "/dev/null"; infile "${dir}/in" }`;
        await Deno.writeTextFile(
          `${dir}/alsa.conf`,
          `pcm.card { type plug; slave { channels 4; format S16_LE; pcm ${card} } }`,
        );
        const script = `
        import { firstValueFrom, skip } from "rxjs";
        import { parseInput } from "${ROOT}src/devices/inputs.ts";
        import { openMicrophone } from "${ROOT}src/devices/microphone.ts";
        await using microphone = openMicrophone(parseInput("microphone", { input: "alsa:card", options: [] }, "/"), 3);
        const { samples, detail } = await firstValueFrom(microphone.samples$.pipe(skip(1)));
        console.log(detail ?? (32 * samples[80]).toFixed(1));`;
        const { stdout } = await new Deno.Command(Deno.execPath(), {
          args: ["eval", "--config", `${ROOT}deno.json`, script],
          env: { ...env, NO_COLOR: "1", ALSA_CONFIG_PATH: `${dir}/alsa.conf` },
        }).output();
        assert.equal(new TextDecoder().decode(stdout), "3.0\n");
      }),
  );

  testWith(
    { ...needs, ...FFMPEG },
    `${version} ffmpeg plays a file at its own pace, and a device that is missing is named`,
    inRealTime(async () => {
      await using place = await scratch();
      const sources = ["testsrc=size=320x240:rate=24:duration=6", "sine=sample_rate=8000:duration=6"];
      await ffmpeg(...sources.flatMap((source) => ["-f", "lavfi", "-i", source]), `${place.dir}/a film.mkv`);
      const [microphone, camera] = await doctor(
        place.rig('microphone.input = "a film.mkv"\ncamera.input = "a film.mkv"'),
        env,
      );
      assert.deepEqual([microphone.ok, camera.ok, camera.width], [true, true, 320]);
      assertNear(camera.rate_hz, 10, 2);
      const missing = await doctor(
        place.rig(`microphone.input = "gone.wav"\ncamera.input = "v4l2:${place.dir}/video9"`),
        env,
      );
      assert.match(missing[0].detail, /cannot read gone.wav \(No such file or directory\). Name a media file/);
      assert.match(missing[1].detail, /video9 \(No such file or directory\). Plug it in/);
    }),
  );
}

testWith(
  { ...FFMPEG, ...PULSE },
  "each channel of a four-channel microphone is heard alone",
  inRealTime(async () => {
    await using place = await scratch();
    const map = "front-left,front-right,rear-left,rear-right";
    await using pulse = await pulsePeer(`channels=4 channel_map=${map}`, ["--channels=4", `--channel-map=${map}`]);
    using _sound = humming(pulse.play, 0.01, 0, 0.1, 0.5);
    const heard = (channel) => doctor(place.rig(`[microphone]\ninput = "pulse:default"\n${channel}`), pulse.env);
    assertNear((await heard(""))[0].level_db, -43, 2);
    assertNear((await heard("channel = 3"))[0].level_db, -23, 2);
    assert.match((await heard("channel = 5"))[0].detail, /has no channel 5/);
  }),
);

testWith(
  FFMPEG,
  "doctor names a microphone that loses a fifth of its sound, and a pour goes on with it",
  inRealTime(async () => {
    await using place = await scratch();
    await using phone = phoneMicrophone();
    let blocks = 0;
    using _sound = humming((samples) => ++blocks % 5 && phone.send(samples), 0.001);
    const rig = place.rig(`microphone.input = "${phone.url}"\narm.kind = "hand"`);
    assert.match((await doctor(rig))[0].detail, /loses about \d\d % of its samples/);
    await using user = atKeyboard(["pour", "--rig", rig, "--to", "70%", "--record", place.dir, "--json"]);
    await user.sees(/POUR NOW$/m);
    await setTimeout(2500);
    user.signal("SIGINT");
    await user.ended;
    assert.deepEqual([user.lines()[0].outcome, user.lines()[0].warnings], ["stopped", []]);
  }),
);

testWith(
  { ...FFMPEG, ...PULSE },
  "a muted or clipping microphone and a dark picture fail, and pour refuses them too",
  inRealTime(async () => {
    await using place = await scratch();
    await using pulse = await pulsePeer();
    await ffmpeg("-f", "lavfi", "-i", "color=black:size=64x48:duration=8", `${place.dir}/dark.mkv`);
    await ffmpeg("-f", "lavfi", "-i", "sine=duration=8", "-af", "volume=30", `${place.dir}/loud.wav`);
    const [muted, [loud, dark]] = await Promise.all([
      psnn(["pour", "--rig", "hand", "--to", "75%"], { env: pulse.env, cwd: place.dir }),
      doctor(place.rig('microphone.input = "loud.wav"\ncamera.input = "dark.mkv"')),
    ]);
    assert.match(muted.stderr, /^error: The microphone is not ready: it is muted.*Unmute/);
    assert.deepEqual([muted.code, /POUR NOW$/m.test(muted.stdout)], [2, false]);
    assert.match(loud.detail, /clipping.*Lower its gain/);
    assert.match(dark.detail, /dark. Uncover the lens/);
  }),
);

testWith(
  { ...FFMPEG, ...PULSE },
  "doctor writes a rig that listens live, and an unplugged microphone is not mistaken for another",
  inRealTime(async () => {
    await using place = await scratch();
    await using pulse = await pulsePeer();
    using _sound = humming(pulse.play, 0.01);
    const rig = `${place.dir}/rig.toml`;
    const found = await psnn(["doctor", "--write", rig], { env: pulse.env });
    assert.match(found.stdout, /^microphone +input = "pulse:mic.monitor"[^]*ATTRS\{idVendor\}=="0922"/);
    await using user = atKeyboard(["listen", "--rig", rig, "--json"], { env: pulse.env });
    await user.sees(/"time_s":0.6/);
    // The loudspeaker's monitor is a source too.
    await pulse.pactl("unload-module", "1");
    await user.sees(/"time_s":1.4/);
    await pulse.pactl("unload-module", "0");
    await user.sees(/The microphone failed: .*unplugged/);
    assert.equal(await user.ended, 2);
  }),
);

testWith(
  { ...FFMPEG, ...PULSE },
  "a person is told to pour, slow and stop, on screen and by tone, before the cup is full",
  inRealTime(async () => {
    await using place = await scratch();
    await using pulse = await pulsePeer();
    const { samples, fillAt } = pourSound(1);
    // The room goes on for a second more, until the cue to pour has been followed.
    await writeSound(`${place.dir}/pour.flac`, Float32Array.from([...samples.subarray(0, 16000), ...samples]));
    let [tones, loudAtMs] = [0, -Infinity];
    await using _ear = pulse.onSpeakerSound(() => {
      if (performance.now() - loudAtMs > 400) tones++;
      loudAtMs = performance.now();
    });
    const rig = place.rig('microphone.input = "pour.flac"\narm.kind = "hand"');
    const { stdout } = await psnn(["pour", "--rig", rig, "--to", "70%"], { env: pulse.env, cwd: place.dir });
    assert.deepEqual(stdout.match(/>>> .*/g), [">>> POUR NOW", ">>> SLOW DOWN", ">>> STOP"], stdout);
    const stopS = Number(/([\d.]+) s {2}near-target: settling/.exec(stdout)[1]);
    assertNear(fillAt(stopS - 1 + 0.55), 0.7, 0.18, "the fill when a person would have stopped");
    // Slow and Stop may run into each other.
    assert.ok(tones === 2 || tones === 3, `${tones} tones`);
    const [trial] = Deno.readDirSync(`${place.dir}/trials`).filter(({ name }) => name.endsWith(".mcap"));
    assert.equal((await psnn(["replay", `${place.dir}/trials/${trial.name}`])).code, 0);
  }),
);

Deno.test("without ffmpeg, doctor says how to get it", async () => {
  assertRefused(await psnn(["doctor"], { env: { PATH: "/nowhere" } }), /ffmpeg is not installed/);
});

Deno.test("the model answers from a Worker, whose death is a status", async () => {
  const scene = { container: null, content: CONTENTS.water, sensors: ["mic"] };
  using inference = await openInference(`${SHIPPED_MODELS_DIR}/psnn-r`, scene);
  const [work, news] = [new Subject(), []];
  inference.run(work).subscribe((item) => news.push(item));
  work.next({ type: "heard", samples: pourSound(1, 1).samples.slice(0, 3200) });
  work.next({ type: "window", index: 7, frame: null });
  await until(() => news.length, "a reading");
  work.next({ type: "heard", samples: null });
  await until(() => news.length === 2, "a status");
  const [reading, status] = news;
  assert.deepEqual(
    [reading.window, reading.reading.pouring < 0.5, status.device, status.ok],
    [7, true, "model", false],
  );
  assert.match(status.detail, /Worker died/);
});
