// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// The connection. Each thread has its own, since the wait for events runs beside other calls.
#include "forward.h"
#include <signal.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

// The reply to a call that crashed when it was recorded.
#define CRASHED -1

typedef struct { int socket; request request; reply reply; } connection;
static __thread connection *own;

nvmlDevice_t handle_for(int64_t gpu, int64_t slot) {
	static struct nvmlDevice_st handles[256][65];
	struct nvmlDevice_st *h = &handles[gpu & 255][(slot + 1) % 65];
	*h = (struct nvmlDevice_st){gpu, slot};
	return (nvmlDevice_t){h};
}

request *begin(const char *function, struct nvmlDevice_st *device, uint64_t argument) {
	if (!own) {
		own = calloc(1, sizeof *own);
		own->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
		struct sockaddr_un address = {AF_UNIX, SOCKET_PATH};
		if (connect(own->socket, (struct sockaddr *)&address, sizeof address)) perror("replay: " SOCKET_PATH);
	}
	request *q = &own->request;
	memset(q, 0, offsetof(request, ids));
	snprintf(q->function, sizeof q->function, "%s", function);
	q->gpu = device ? device->gpu : -1;
	q->slot = device ? device->slot : -1;
	q->argument = argument;
	return q;
}

static int receive(void *into, ssize_t size) {
	for (ssize_t got; size > 0; into += got, size -= got) {
		got = read(own->socket, into, size);
		if (got <= 0) return 0;
	}
	return 1;
}

reply *finish(request *q) {
	reply *r = &own->reply;
	memset(r->words, 0, 4 * sizeof *r->words);
	ssize_t size = offsetof(request, ids) + q->count * sizeof *q->ids;
	int answered = send(own->socket, q, size, MSG_NOSIGNAL) == size && receive(r, offsetof(reply, words)) && receive(r->words, r->count * sizeof *r->words);
	if (!answered) r->ret = NVML_ERROR_DRIVER_NOT_LOADED;
	if (r->ret == CRASHED) *(volatile int *)NULL = 0;
	return r;
}
