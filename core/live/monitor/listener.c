#include "core/live/monitor/listener.h"

#include "core/base/error-text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

struct MspListener {
  char *path;
  int descriptor;
  int spare_descriptor; /* given up to turn a client away when no other is left */
  ino_t inode;          /* 0 until the socket is ours */
};

static int
new_socket (void)
{
  return socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* NULL once nothing is in the way; else the catalogue's id of what is. */
static const char *
remove_stale_socket (const struct sockaddr_un *address)
{
  struct stat status;

  if (lstat (address->sun_path, &status) != 0)
    return NULL;
  if (!S_ISSOCK (status.st_mode) || status.st_uid != geteuid ())
    return "monitor.fatal.not-our-socket";

  int probe = new_socket ();
  gboolean is_stale = probe >= 0
                      && connect (probe, (const struct sockaddr *)address, sizeof *address) != 0
                      && errno == ECONNREFUSED;

  if (probe >= 0)
    close (probe);
  if (!is_stale)
    return "monitor.fatal.socket-in-use";
  unlink (address->sun_path);
  return NULL;
}

/* The mask makes it private from its creation, which a later chmod () would not. */
static gboolean
bind_privately (MspListener *self, const struct sockaddr_un *address)
{
  struct stat status;
  mode_t usual_mask = umask (0177);
  int result = bind (self->descriptor, (const struct sockaddr *)address, sizeof *address);

  umask (usual_mask);
  if (result != 0 || lstat (self->path, &status) != 0)
    return FALSE;
  self->inode = status.st_ino;
  return listen (self->descriptor, SOMAXCONN) == 0;
}

MspListener *
msp_listener_new (const char *path, GError **error)
{
  struct sockaddr_un address = { .sun_family = AF_UNIX };
  gboolean fits =
      g_strlcpy (address.sun_path, path, sizeof address.sun_path) < sizeof address.sun_path;
  const char *obstacle =
      fits && path[0] != '\0' ? remove_stale_socket (&address) : "monitor.fatal.socket-path";

  if (obstacle != NULL)
    {
      msp_error_say (error, MSP_ERROR_INPUT, obstacle, MSP_FIELDS ({ "path", msp_text (path) }));
      return NULL;
    }

  MspListener *self = g_new (MspListener, 1);

  *self = (MspListener){ g_strdup (path), new_socket (), new_socket () };
  if (self->descriptor >= 0 && bind_privately (self, &address))
    return self;

  const char *cause = g_strerror (errno);

  msp_error_say (error, MSP_ERROR_INPUT, "monitor.fatal.cannot-listen",
                 MSP_FIELDS ({ "path", msp_text (path) }, { "cause", msp_text (cause) }));
  msp_listener_free (self);
  return NULL;
}

void
msp_listener_free (MspListener *self)
{
  struct stat status;

  if (self->inode != 0 && lstat (self->path, &status) == 0 && status.st_ino == self->inode)
    unlink (self->path);
  if (self->descriptor >= 0)
    close (self->descriptor);
  if (self->spare_descriptor >= 0)
    close (self->spare_descriptor);
  g_free (self->path);
  g_free (self);
}

int
msp_listener_descriptor (const MspListener *self)
{
  return self->descriptor;
}

MspAcceptance
msp_listener_accept (MspListener *self, int *descriptor, char **name)
{
  struct ucred peer = { .uid = (uid_t)-1 };
  socklen_t size = sizeof peer;
  int client = accept4 (self->descriptor, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
  gboolean is_full = client < 0 && errno == EMFILE && self->spare_descriptor >= 0;

  if (is_full)
    {
      close (self->spare_descriptor);
      client = accept4 (self->descriptor, NULL, NULL, SOCK_CLOEXEC);
    }

  gboolean is_owner = client >= 0 && getsockopt (client, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0
                      && peer.uid == geteuid ();

  if (client >= 0 && (is_full || !is_owner))
    close (client);
  if (is_full)
    self->spare_descriptor = new_socket ();
  if (client < 0)
    return MSP_ACCEPT_NOBODY;

  *name = is_owner ? g_strdup_printf ("%s (pid %d)", self->path, (int)peer.pid)
                   : g_strdup_printf ("%s (uid %u)", self->path, (guint)peer.uid);
  *descriptor = client;
  return is_owner && !is_full ? MSP_ACCEPT_CLIENT : MSP_ACCEPT_REFUSED;
}
