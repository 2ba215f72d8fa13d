// The entry of the image that scheduled jobs run. It has their commands only, and so no emulator.
import { declareJobCommands, declareRun } from "./declarations/jobs.ts";
import { runProgram } from "./program.ts";

await runProgram((program) => {
  declareRun(program);
  declareJobCommands(program);
});
