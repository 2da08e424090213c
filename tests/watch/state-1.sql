-- A watcher's state.db of version 1, as text. Never change it; add a sample for a new version.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE watched (dir TEXT NOT NULL);
INSERT INTO watched VALUES('/moved/away/traces');
CREATE TABLE captures (number INTEGER PRIMARY KEY, start_ns INTEGER NOT NULL, has_report INTEGER NOT NULL, entry TEXT NOT NULL);
INSERT INTO captures VALUES(1,1767225600000000000,1,'{"number":1,"revision":1,"status":"analysed","time":"2026-01-01T00:00:00Z","first_step":1,"last_step":3,"ranks":[0,1],"sources":["host_100.1767225600000000000.pt.trace.json","host_101.1767225600000000000.pt.trace.json"],"missing_ranks":[],"error":null,"report":"captures/000001","step_us":10000.0,"least_step_us":10000.0,"most_step_us":10000.0,"baseline_capture":null,"baseline_step_us":null,"baseline_error":null,"damage_count":0,"failed_analyzers":0,"findings":[]}');
INSERT INTO captures VALUES(2,1767225601000000000,1,'{"number":2,"revision":1,"status":"analysed","time":"2026-01-01T00:00:01Z","first_step":11,"last_step":13,"ranks":[0],"sources":["host_100.1767225600000000001.pt.trace.json"],"missing_ranks":[1],"error":null,"report":"captures/000002","step_us":10000.0,"least_step_us":10000.0,"most_step_us":10000.0,"baseline_capture":1,"baseline_step_us":10000.0,"baseline_error":null,"damage_count":0,"failed_analyzers":0,"findings":[]}');
CREATE TABLE pieces (path TEXT PRIMARY KEY, capture INTEGER, is_folder INTEGER, stamp INTEGER, size_bytes INTEGER, modified_ns INTEGER, is_usable INTEGER, rank INTEGER, last_rank INTEGER, world_size INTEGER, first_step INTEGER, last_step INTEGER, seat INTEGER, start_ns INTEGER, end_ns INTEGER) WITHOUT ROWID;
INSERT INTO pieces VALUES('host_100.1767225600000000000.pt.trace.json',1,0,-7766488311616106356,690,1798190454063241083,1,0,0,2,1,3,0,1767225600000000000,1767225600030000000);
INSERT INTO pieces VALUES('host_100.1767225600000000001.pt.trace.json',2,0,8539943295235720194,693,1798190454063354351,1,0,0,2,11,13,0,1767225601000000000,1767225601030000000);
INSERT INTO pieces VALUES('host_101.1767225600000000000.pt.trace.json',1,0,6413470803479227221,690,1798190454063313621,1,1,1,2,1,3,1,1767225600000000000,1767225600030000000);
CREATE INDEX captures_by_time ON captures (start_ns);
CREATE INDEX pieces_by_capture ON pieces (capture);
COMMIT;
PRAGMA user_version = 1;
