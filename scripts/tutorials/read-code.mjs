// Reads the line images that are named, with the model serial.traineddata in the current folder.

import { createWorker, OEM, PSM } from "tesseract.js";

const worker = await createWorker("serial", OEM.LSTM_ONLY, {
  langPath: ".",
  gzip: false,
  cacheMethod: "none",
});
await worker.setParameters({ tessedit_pageseg_mode: PSM.RAW_LINE });
for (const image of process.argv.slice(2)) {
  const { data } = await worker.recognize(image);
  console.log(data.text.trim());
}
await worker.terminate();
