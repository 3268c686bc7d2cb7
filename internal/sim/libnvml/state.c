// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Reads the state file.
#include "sim.h"
#include <dlfcn.h>
#include <libgen.h>
#include <math.h>
#include <pthread.h>
#include <sys/stat.h>
#include <time.h>

node state;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

#define APPEND(list) \
	((list).at = realloc((list).at, ++(list).n * sizeof *(list).at), (__typeof__((list).at))memset(&(list).at[(list).n - 1], 0, sizeof *(list).at))

static void clear(gpu *g) {
	void *lists[] = {g->values.at, g->faults.at, g->fields.at, g->gpm.at, g->migs.at, g->processes.at, g->loads.at, g->events.at};
	for (unsigned i = 0; i < sizeof lists / sizeof *lists; i++) free(lists[i]);
}

static bool parse(gpu *g, const char *kind, const char *rest) {
	if (!strcmp(kind, "value")) {
		named *v = APPEND(g->values);
		return sscanf(rest, "%63s %95[^\n]", v->name, v->text) == 2;
	}
	if (!strcmp(kind, "fault")) {
		fault *f = APPEND(g->faults);
		return sscanf(rest, "%63s %15s %d", f->function, f->action, &f->argument) == 3;
	}
	if (!strcmp(kind, "field")) {
		field *f = APPEND(g->fields);
		return sscanf(rest, "%u %u %u %lf %lf %lf", &f->id, &f->scope, &f->type, &f->value, &f->per_second, &f->per_busy_second) == 6;
	}
	if (!strcmp(kind, "gpm")) {
		gpm_id *m = APPEND(g->gpm);
		return sscanf(rest, "%u %d %lf", &m->id, &m->fixed, &m->value) == 3;
	}
	if (!strcmp(kind, "mig")) {
		mig_device *m = APPEND(g->migs);
		return sscanf(rest, "%u %u %u %u %llu %llu %95s %95[^\n]", &m->slot, &m->instance, &m->slices, &m->sms, &m->total, &m->used, m->uuid, m->name) == 8;
	}
	if (!strcmp(kind, "process")) {
		process *p = APPEND(g->processes);
		return sscanf(rest, "%u %u %7s %llu", &p->pid, &p->instance, p->lists, &p->memory) == 4;
	}
	if (!strcmp(kind, "load")) {
		load *l = APPEND(g->loads);
		return sscanf(rest, "%u %u %lf %lf %lf %lf %lf %lf", &l->pid, &l->instance, &l->share, &l->weight, &l->from, &l->until, &l->period, &l->on) == 8;
	}
	if (!strcmp(kind, "event")) {
		event *e = APPEND(g->events);
		return sscanf(rest, "%lf %u %u %u %u", &e->at, &e->type, &e->data, &e->count, &e->instance) == 5;
	}
	return !strcmp(kind, "gpu") && sscanf(rest, "%95s %lf", g->uuid, &g->reset_at) == 2;
}

const char *state_folder(void) {
	static char *folder;
	Dl_info self;
	if (!folder && dladdr((void *)parse, &self)) folder = dirname(strdup(self.dli_fname));
	return folder;
}

static void reload(void) {
	static char path[4096];
	static struct stat loaded;
	if (!path[0]) snprintf(path, sizeof path, "%s/state", state_folder());
	struct stat current;
	if (stat(path, &current) || (current.st_ino == loaded.st_ino && !memcmp(&current.st_mtim, &loaded.st_mtim, sizeof loaded.st_mtim))) return;
	FILE *file = fopen(path, "re");
	if (!file) return;
	fstat(fileno(file), &loaded);

	clear(&state.system);
	EACH(g, state.gpus) clear(g);
	free(state.gpus.at);
	memset(&state, 0, sizeof state);
	gpu *g = &state.system;
	for (char line[512], kind[16]; fgets(line, sizeof line, file);) {
		int used = 0;
		sscanf(line, "%15s %n", kind, &used);
		if (!strcmp(kind, "gpu")) g = APPEND(state.gpus);
		if (!parse(g, kind, line + used)) {
			fprintf(stderr, "stand-in: bad line in %s: %s", path, line);
			abort();
		}
	}
	fclose(file);
}

void state_lock(void) {
	pthread_mutex_lock(&mutex);
	reload();
}

void state_unlock(void) { pthread_mutex_unlock(&mutex); }

const char *text_of(gpu *g, const char *name) {
	EACH(v, g->values) if (!strcmp(v->name, name)) return v->text;
	return NULL;
}

bool value_of(gpu *g, const char *name, double *value) {
	const char *text = text_of(g, name);
	if (text) *value = strtod(text, NULL);
	return text;
}

int driver_branch(void) { return atoi(text_of(&state.system, "driver") ?: ""); }

bool mig_enabled(gpu *g) {
	double mode = 0;
	return value_of(g, "mig_mode", &mode) && mode;
}

double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}

static double seconds_on(load *l, double t) {
	double elapsed = fmax(fmin(t, l->until) - l->from, 0);
	if (l->period <= 0) return elapsed;
	return floor(elapsed / l->period) * l->on + fmin(fmod(elapsed, l->period), l->on);
}

double load_seconds(load *l, double from, double until) { return l->share * (seconds_on(l, until) - seconds_on(l, from)); }

double busy_seconds(gpu *g, unsigned instance, double from, double until) {
	double sum = 0;
	EACH(l, g->loads) {
		if (instance == NO_INSTANCE) sum += l->weight * load_seconds(l, from, until);
		else if (l->instance == instance) sum += load_seconds(l, from, until);
	}
	return sum;
}
