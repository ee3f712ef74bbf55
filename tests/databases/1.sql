-- Format 1: part of a real run.
PRAGMA application_id = 1885496936;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  started TEXT NOT NULL,
  state TEXT NOT NULL,
  baseline TEXT NOT NULL,
  setup TEXT NOT NULL);
INSERT INTO runs VALUES(1,'2026-12-25T12:19:35Z','finished','nvme-tcp-worker-send','{"patchbench":"0.1.0","gate":{"thresholds":{},"looks":1},"title":"Polled 4k reads over nvme-tcp","experiment":"nvme-tcp-poll","machine":"qemu","clock":"real","measures_noise":false,"environment":{"type":"qemu","emulated":true,"cpus":2,"nodes":1,"cpu":"Intel Core i7 9xx","governor":"none","mitigations":"partial","fio":"fio-3.33"},"variants":[{"name":"nvme-tcp-worker-send","title":"always hand the send to the worker, and wake it even while polling","identity":"af9b434729d7f9f4123c","patches":["0001-nvme-tcp-leave-all-work-to-the-worker.patch"],"settings":[],"kernel":{"release":"6.1.195","build_id":"c1551a9dba1d2346c5478d6b4729650f57a67dbb","compiler":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","source":"linux-source-6.1.tar.xz","config":"guest.config","identity":"0896ec987d4c8ac963af"}},{"name":"nvme-tcp-direct-send","title":"send from the submitting context, and let the worker sleep while polling","identity":"e6ce08c80057f40308d2","patches":["0001-nvme-tcp-leave-all-work-to-the-worker.patch","0001-nvme-tcp-let-the-worker-sleep-while-polling.patch","0002-nvme-tcp-send-from-the-submitting-context.patch"],"settings":[],"kernel":{"release":"6.1.195","build_id":"c1551a9dba1d2346c5478d6b4729650f57a67dbb","compiler":"gcc (Debian 12.2.0-14+deb12u1) 12.2.0","source":"linux-source-6.1.tar.xz","config":"guest.config","identity":"8997be6837c34921e428"}}],"extra_metrics":[],"cells":[{"name":"qd=1;batch=1","device":"nvme-tcp over loopback to nvmet on a RAM disk","placement":"fio on CPU 0, target on CPU 1","fio":["ioengine=io_uring","direct=1","rw=randread","bs=4k","runtime=2s","time_based=1","hipri=1","ramp_time=500ms","iodepth=1","iodepth_batch_submit=1","iodepth_batch_complete_min=1"]}]}');
CREATE TABLE variants (
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  position INTEGER NOT NULL,
  name TEXT NOT NULL,
  PRIMARY KEY (run, name));
INSERT INTO variants VALUES(1,0,'nvme-tcp-worker-send');
INSERT INTO variants VALUES(1,1,'nvme-tcp-direct-send');
CREATE TABLE measurements (
  id INTEGER PRIMARY KEY,
  run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
  machine TEXT NOT NULL,
  variant TEXT NOT NULL,
  cell TEXT NOT NULL,
  round INTEGER NOT NULL,
  paired INTEGER NOT NULL,
  invalid TEXT,
  parser_version INTEGER NOT NULL);
INSERT INTO measurements VALUES(1,1,'qemu','nvme-tcp-worker-send','qd=1;batch=1',1,1,NULL,1);
INSERT INTO measurements VALUES(3,1,'qemu','nvme-tcp-direct-send','qd=1;batch=1',1,1,NULL,1);
INSERT INTO measurements VALUES(7,1,'qemu','nvme-tcp-direct-send','qd=1;batch=1',2,1,NULL,1);
INSERT INTO measurements VALUES(11,1,'qemu','nvme-tcp-worker-send','qd=1;batch=1',2,1,NULL,1);
CREATE TABLE samples (
  measurement INTEGER NOT NULL REFERENCES measurements ON DELETE CASCADE,
  position INTEGER NOT NULL,
  metric TEXT NOT NULL,
  value REAL,
  missing TEXT,
  CHECK ((value IS NULL) != (missing IS NULL)),
  PRIMARY KEY (measurement, position)) WITHOUT ROWID;
INSERT INTO samples VALUES(1,0,'iops',3837.0814589999999951,NULL);
INSERT INTO samples VALUES(1,2,'lat_mean_us',247.47292953900000612,NULL);
INSERT INTO samples VALUES(1,8,'fio_ctx_per_io',2.0048189632716852948,NULL);
INSERT INTO samples VALUES(1,35,'perf.cycles_per_io',NULL,'the machine has no such counter');
INSERT INTO samples VALUES(3,0,'iops',4397.8010990000002493,NULL);
INSERT INTO samples VALUES(3,2,'lat_mean_us',213.7410242050000022,NULL);
INSERT INTO samples VALUES(3,8,'fio_ctx_per_io',0.04079545454545454447,NULL);
INSERT INTO samples VALUES(3,35,'perf.cycles_per_io',NULL,'the machine has no such counter');
INSERT INTO samples VALUES(7,0,'iops',4979.0104950000004463,NULL);
INSERT INTO samples VALUES(7,2,'lat_mean_us',190.19838622899999336,NULL);
INSERT INTO samples VALUES(7,8,'fio_ctx_per_io',0.041252634748569709521,NULL);
INSERT INTO samples VALUES(7,35,'perf.cycles_per_io',NULL,'the machine has no such counter');
INSERT INTO samples VALUES(11,0,'iops',3568.9310690000002068,NULL);
INSERT INTO samples VALUES(11,2,'lat_mean_us',266.31821119699998234,NULL);
INSERT INTO samples VALUES(11,8,'fio_ctx_per_io',2.0046186144156754593,NULL);
INSERT INTO samples VALUES(11,35,'perf.cycles_per_io',NULL,'the machine has no such counter');
CREATE TABLE observations (
  measurement INTEGER NOT NULL REFERENCES measurements ON DELETE CASCADE,
  position INTEGER NOT NULL,
  subject TEXT NOT NULL,
  asked TEXT,
  observed TEXT NOT NULL,
  PRIMARY KEY (measurement, position)) WITHOUT ROWID;
INSERT INTO observations VALUES(1,82,'fio','CPU 0','CPU 0');
INSERT INTO observations VALUES(1,83,'nvme_tcp_wq',NULL,'CPU 0');
INSERT INTO observations VALUES(1,84,'nvmet_tcp_wq','CPU 1','CPU 1');
INSERT INTO observations VALUES(1,85,'queues','1/0/1','1/0/1');
INSERT INTO observations VALUES(3,82,'fio','CPU 0','CPU 0');
INSERT INTO observations VALUES(3,83,'nvme_tcp_wq',NULL,'CPU 0');
INSERT INTO observations VALUES(3,84,'nvmet_tcp_wq','CPU 1','CPU 1');
INSERT INTO observations VALUES(3,85,'queues','1/0/1','1/0/1');
INSERT INTO observations VALUES(7,82,'fio','CPU 0','CPU 0');
INSERT INTO observations VALUES(7,83,'nvme_tcp_wq',NULL,'CPU 0');
INSERT INTO observations VALUES(7,84,'nvmet_tcp_wq','CPU 1','CPU 1');
INSERT INTO observations VALUES(7,85,'queues','1/0/1','1/0/1');
INSERT INTO observations VALUES(11,82,'fio','CPU 0','CPU 0');
INSERT INTO observations VALUES(11,83,'nvme_tcp_wq',NULL,'CPU 0');
INSERT INTO observations VALUES(11,84,'nvmet_tcp_wq','CPU 1','CPU 1');
INSERT INTO observations VALUES(11,85,'queues','1/0/1','1/0/1');
CREATE TABLE evidence (
  measurement INTEGER NOT NULL REFERENCES measurements ON DELETE CASCADE,
  name TEXT NOT NULL,
  text TEXT NOT NULL,
  UNIQUE (measurement, name));
INSERT INTO evidence VALUES(1,'fio.command','fio --output-format=json+ --allow_file_create=0 --readonly --ioengine=io_uring --direct=1 --rw=randread --bs=4k --runtime=2s --time_based --hipri --ramp_time=500ms --iodepth=1 --iodepth_batch_submit=1 --iodepth_batch_complete_min=1 --randseed=1 --cpus_allowed=0 --name=job --filename=/dev/nvme0n1');
INSERT INTO evidence VALUES(3,'fio.command','fio --output-format=json+ --allow_file_create=0 --readonly --ioengine=io_uring --direct=1 --rw=randread --bs=4k --runtime=2s --time_based --hipri --ramp_time=500ms --iodepth=1 --iodepth_batch_submit=1 --iodepth_batch_complete_min=1 --randseed=1 --cpus_allowed=0 --name=job --filename=/dev/nvme0n1');
INSERT INTO evidence VALUES(7,'fio.command','fio --output-format=json+ --allow_file_create=0 --readonly --ioengine=io_uring --direct=1 --rw=randread --bs=4k --runtime=2s --time_based --hipri --ramp_time=500ms --iodepth=1 --iodepth_batch_submit=1 --iodepth_batch_complete_min=1 --randseed=2 --cpus_allowed=0 --name=job --filename=/dev/nvme0n1');
INSERT INTO evidence VALUES(11,'fio.command','fio --output-format=json+ --allow_file_create=0 --readonly --ioengine=io_uring --direct=1 --rw=randread --bs=4k --runtime=2s --time_based --hipri --ramp_time=500ms --iodepth=1 --iodepth_batch_submit=1 --iodepth_batch_complete_min=1 --randseed=2 --cpus_allowed=0 --name=job --filename=/dev/nvme0n1');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('runs',1);
CREATE INDEX measurements_by_run ON measurements (run);
CREATE VIEW samples_v1 AS
  SELECT m.run, m.machine, m.variant, m.variant = r.baseline AS is_baseline, m.cell,
         m.round, m.paired, s.metric, s.value, s.missing
  FROM runs r JOIN measurements m ON m.run = r.id JOIN samples s ON s.measurement = m.id;
COMMIT;
