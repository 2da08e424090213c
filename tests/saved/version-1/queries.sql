SELECT rank, step, dur_ns, computing_ns, communication_ns, overlapped_ns, free_ns FROM steps ORDER BY rank, step;
SELECT rank, kind, count(*) AS count, sum(dur_ns) AS dur_ns, min(name) AS name FROM kernels GROUP BY rank, kind ORDER BY rank, kind;
SELECT e.name, count(*) AS count FROM kernels k JOIN host_events e ON k.op = e.id GROUP BY e.name ORDER BY e.name;
SELECT kind, count(*) AS count, count(parent) AS nested FROM host_events GROUP BY kind ORDER BY kind;
SELECT name, count(*) AS count, round(max(value), 3) AS highest FROM kernel_counters GROUP BY name ORDER BY name LIMIT 4;
SELECT rank, peer_rank, sum(dur_ns) AS dur_ns FROM peer_waits GROUP BY rank, peer_rank ORDER BY rank, peer_rank;
SELECT rank, max(allocated_bytes) AS allocated_bytes FROM allocations GROUP BY rank ORDER BY rank;
