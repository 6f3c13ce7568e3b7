/** Starts the page. To see how an app uses Gestlet, read choosing.ts, live.ts and teaching.ts. */

import { setUpBenchmarking } from "./benchmarking";
import { setUpCamera } from "./camera";
import { setUpChoosing } from "./choosing";
import { Live } from "./live";
import { setUpRecording } from "./recording";
import { Status } from "./status";
import { setUpTeaching } from "./teaching";

const modelStatus = new Status("model-status");
const live = new Live(modelStatus);

setUpCamera();
setUpTeaching(live);
setUpRecording();
setUpBenchmarking(live);
setUpChoosing(live, modelStatus);
