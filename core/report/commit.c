/* No system call renames several files at once, and SIGKILL can fall between any two. So a child
 * in a session of its own makes the calls. It shares our memory, and may call nothing else. */
#include "core/report/commit.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
  MspMove *moves;
  guint n_moves;
  const GPtrArray *stale_dirs;
  const char **failed_path;
} Commit;

/* Takes the room that the move needs. Without hard links there is no way back, but still one on. */
static gboolean
prepare (MspMove *move)
{
  if (move->hidden_path == NULL)
    return TRUE;
  if (move->nameless_path != NULL
      && linkat (AT_FDCWD, move->nameless_path, AT_FDCWD, move->hidden_path, AT_SYMLINK_FOLLOW)
             != 0)
    return FALSE;
  if (linkat (AT_FDCWD, move->path, AT_FDCWD, move->backup_path, 0) == 0)
    return TRUE;
  move->was_absent = errno == ENOENT;
  return errno != ENOSPC && errno != EDQUOT && errno != EIO;
}

static gboolean
make (MspMove *move)
{
  if (move->hidden_path != NULL)
    return rename (move->hidden_path, move->path) == 0;
  return rename (move->path, move->backup_path) == 0 || errno == ENOENT;
}

static void
undo (const MspMove *move)
{
  if (move->was_absent)
    unlink (move->path);
  else
    (void)rename (move->backup_path, move->path);
}

/* How many of the moves took this step before one failed. */
static guint
take_step (const Commit *self, gboolean (*step) (MspMove *))
{
  guint count = 0;

  while (count < self->n_moves && step (&self->moves[count]))
    count++;
  if (count < self->n_moves)
    *self->failed_path = self->moves[count].path;
  return count;
}

static int
carry_out (const Commit *self)
{
  guint n_made = take_step (self, prepare) == self->n_moves ? take_step (self, make) : 0;
  int problem = n_made < self->n_moves ? errno : 0;

  while (problem != 0 && n_made > 0)
    undo (&self->moves[--n_made]);
  for (guint i = 0; i < self->n_moves; i++)
    {
      unlink (self->moves[i].backup_path);
      if (problem != 0 && self->moves[i].hidden_path != NULL)
        unlink (self->moves[i].hidden_path);
    }
  for (guint i = 0; problem == 0 && i < self->stale_dirs->len; i++)
    rmdir (self->stale_dirs->pdata[i]);
  return problem;
}

static int
carry_out_in_child (const Commit *self)
{
  int status = 0;
  /* NOLINTNEXTLINE(*vfork,*unsafe-functions,cert-msc*): fork would copy all page tables */
  pid_t child = vfork ();

  if (child == 0)
    {
      /* NOLINTBEGIN(clang-analyzer-unix.Vfork): Linux allows these, and all signals are blocked */
      setsid ();
      _exit (carry_out (self));
      /* NOLINTEND(clang-analyzer-unix.Vfork) */
    }
  if (child < 0)
    return carry_out (self);
  if (waitpid (child, &status, 0) != child)
    return errno;
  return WIFEXITED (status) ? WEXITSTATUS (status) : EINTR;
}

int
msp_commit (MspMove *moves, guint n_moves, const GPtrArray *stale_dirs, const char **failed_path)
{
  struct sigaction on_child;
  sigset_t all;
  sigset_t usual;

  /* Ignoring it is inherited from whatever started us, and would discard the child's answer. */
  if (sigaction (SIGCHLD, NULL, &on_child) == 0 && on_child.sa_handler == SIG_IGN)
    (void)signal (SIGCHLD, SIG_DFL);
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &usual);

  int problem = carry_out_in_child (&(Commit){ moves, n_moves, stale_dirs, failed_path });

  pthread_sigmask (SIG_SETMASK, &usual, NULL);
  return problem;
}
